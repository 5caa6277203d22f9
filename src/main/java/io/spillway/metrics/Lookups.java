package io.spillway.metrics;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.io.MoreFiles;
import com.google.gson.Gson;
import io.spillway.history.HistoryFile;
import io.spillway.placement.ApplicationStatus;
import io.spillway.volume.Dirs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanException;
import javax.management.MBeanInfo;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;

/**
 * Answers questions that have a parameter, through the NodeManager's /jmx page and so behind its
 * authentication. Each question is the name of an attribute. None is listed, so that whoever reads
 * all of JMX is not sent the history.
 */
public final class Lookups implements DynamicMBean {
  public static final String NAME = "SpillwayLookups";

  /** Followed by an application's id, it gives a {@link Found} as JSON, or "null". */
  public static final String APPLICATION = "application/";

  /** Gives the names and the sizes of the history's files as JSON. */
  public static final String HISTORY = "history";

  /** "history/NAME/OFFSET" gives at most this much of a file, in Base64. */
  public static final int PIECE_BYTES = 256 << 10;

  private static final Pattern PIECE = Pattern.compile(HISTORY + "/(\\w[\\w.-]*)/(\\d{1,18})");

  // An ended application takes about 500 bytes of heap.
  private static final int MAX_ENDED = 10_000;
  private static final Duration ENDED_KEPT = Duration.ofDays(1);

  private final Function<String, @Nullable ApplicationStatus> running;
  private final Supplier<Path> historyDir;
  private final Cache<String, ApplicationStatus> ended =
      CacheBuilder.newBuilder().maximumSize(MAX_ENDED).expireAfterWrite(ENDED_KEPT).build();

  /** What one application has done on one node. */
  public static final class Found {
    public String user = "";
    public boolean running;
    public long flashHeldBytes;
    public long movedBytes;

    /** By the name of each {@link Reason}. */
    public final Map<String, Long> writtenBytes = new TreeMap<>();
  }

  public Lookups(Function<String, @Nullable ApplicationStatus> running, Supplier<Path> historyDir) {
    this.running = running;
    this.historyDir = historyDir;
  }

  public void ended(ApplicationStatus last) {
    ended.put(last.id, last);
  }

  @Override
  public String getAttribute(String question) throws AttributeNotFoundException, MBeanException {
    Matcher piece = PIECE.matcher(question);
    try {
      if (question.startsWith(APPLICATION)) {
        return new Gson().toJson(find(question.substring(APPLICATION.length())));
      } else if (question.equals(HISTORY)) {
        return new Gson().toJson(historyFiles());
      } else if (piece.matches() && piece.group(1).endsWith(HistoryFile.SUFFIX)) {
        return read(historyDir.get().resolve(piece.group(1)), Long.parseLong(piece.group(2)));
      }
    } catch (IOException e) {
      throw new MBeanException(e);
    }
    throw new AttributeNotFoundException("Spillway answers no such question");
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    return new AttributeList();
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException("Nothing can be set");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String action, Object[] arguments, String[] signature)
      throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException("There are no operations"));
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    return new MBeanInfo(NAME, "Answers Spillway's status and report", null, null, null, null);
  }

  private @Nullable Found find(String appId) {
    ApplicationStatus live = running.apply(appId);
    ApplicationStatus app = live != null ? live : ended.getIfPresent(appId);
    if (app == null) {
      return null;
    }
    Found found = new Found();
    found.user = app.user;
    found.running = live != null;
    found.flashHeldBytes = live == null ? 0 : app.flashHeldBytes;
    found.movedBytes = app.movedBytes;
    app.written
        .reasons()
        .forEach(reason -> found.writtenBytes.put(reason.name(), app.written.of(reason)));
    return found;
  }

  private Map<String, Long> historyFiles() {
    Map<String, Long> sizes = new TreeMap<>();
    Dirs.forEachChild(
        historyDir.get(), file -> sizes.put(file.getFileName().toString(), file.toFile().length()));
    sizes.keySet().removeIf(name -> !name.endsWith(HistoryFile.SUFFIX));
    return sizes;
  }

  private static String read(Path file, long offset) throws IOException {
    // Under the default executor containers run as our user, and could leave a link or a pipe here.
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      throw new NoSuchFileException(file.toString());
    }
    return Base64.getEncoder()
        .encodeToString(
            MoreFiles.asByteSource(file, NOFOLLOW_LINKS).slice(offset, PIECE_BYTES).read());
  }
}
