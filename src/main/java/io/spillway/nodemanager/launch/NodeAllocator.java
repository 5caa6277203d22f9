package io.spillway.nodemanager.launch;

import static java.util.stream.Collectors.toList;

import io.spillway.metrics.Metrics;
import io.spillway.placement.Ledger;
import io.spillway.protocol.PlacementService;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Places what the NodeManager itself allocates: work dirs, control files and localized files. */
public final class NodeAllocator extends LocalDirAllocator {
  private static final String GOOD_DIRS = "yarn.nodemanager.good-local-dirs";
  private static final Pattern WORK_DIR =
      Pattern.compile("usercache/[^/]+/appcache/application_[0-9_]+/(container_[e0-9_]+)");

  private final LocalDirAllocator stock;
  private final List<Path> roots;
  private final Ledger ledger;
  private final Metrics metrics;

  // The reads that are not overridden work, since allocators of one setting share their state.

  public NodeAllocator(LocalDirAllocator stock, List<String> dirs, Ledger ledger, Metrics metrics) {
    super(GOOD_DIRS);
    this.stock = stock;
    this.roots = dirs.stream().map(Path::new).collect(toList());
    this.ledger = ledger;
    this.metrics = metrics;
  }

  @Override
  public Path getLocalPathForWrite(String name, long size, Configuration conf, boolean checkWrite)
      throws IOException {
    Path path = null;
    try {
      path = place(name.startsWith("/") ? name.substring(1) : name, Math.max(0, size), checkWrite);
    } catch (RuntimeException | LinkageError e) {
      metrics.failed("place a file of the NodeManager's", e);
    }
    // With no hard disk left, a node does best to go on as stock: on flash, or with its usual
    // error.
    return path != null ? path : stock.getLocalPathForWrite(name, size, conf, checkWrite);
  }

  private @Nullable Path place(String name, long sizeBytes, boolean checkWrite) {
    long start = System.nanoTime();
    Matcher workDir = WORK_DIR.matcher(name);
    long untried = -1L;
    int volume =
        workDir.matches()
            ? ledger.placeWorkDir(workDir.group(1))
            : ledger.placeForNodeManager(sizeBytes, untried);
    metrics.decided(start);
    while (volume != PlacementService.NO_VOLUME) {
      Path path = new Path(roots.get(volume), name);
      if (!checkWrite || canWriteIn(new File(path.toUri().getPath()).getParentFile())) {
        return path;
      }
      untried &= ~(1L << volume);
      volume = ledger.placeForNodeManager(sizeBytes, untried);
    }
    return null;
  }

  private static boolean canWriteIn(File dir) {
    return (dir.isDirectory() || dir.mkdirs() || dir.isDirectory()) && dir.canWrite();
  }
}
