package io.spillway.jobs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.base.Verify;
import com.google.common.io.ByteStreams;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketPermission;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.LinkPermission;
import java.nio.file.Paths;
import java.security.Permission;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;
import org.apache.log4j.Level;

/**
 * Does with files of its own, in its local dirs, what user code may do on a hard disk. It prints
 * nothing unless something is wrong.
 */
public final class UserCodeJob {
  private static final int FIRST_JAVA_WITHOUT_SECURITY_MANAGER = 24;

  private static final int CHUNKS = 400;
  private static final long BYTES = (long) CHUNKS * AllocatorJob.CHUNK_BYTES;

  private final Configuration conf = new Configuration();
  private final LocalDirAllocator allocator = new LocalDirAllocator("dirs");
  private final RawLocalFileSystem fs = new RawLocalFileSystem();

  private UserCodeJob() throws IOException {
    conf.set("dirs", System.getenv("LOCAL_DIRS"));
    fs.initialize(URI.create("file:///"), conf);
  }

  public static void main(String[] arguments) throws Exception {
    org.apache.log4j.Logger.getRootLogger().setLevel(Level.OFF);
    UserCodeJob job = new UserCodeJob();
    job.sharesAndMovesAFile();
    job.renamesAnOpenFile();
    job.findsFilesAfterADirFailedHadoopsCheck();
    job.getsHadoopsExceptionWhenNothingHasRoom();
    if (Double.parseDouble(System.getProperty("java.specification.version"))
        < FIRST_JAVA_WITHOUT_SECURITY_MANAGER) {
      job.writesUnderASecurityManager();
    }
  }

  private void sharesAndMovesAFile() throws IOException {
    Path path = allocator.getLocalPathForWrite("mine/rows", 1 << 20, conf);
    fs.create(path).close();
    try (OutputStream first = fs.append(path);
        OutputStream second = fs.append(path);
        InputStream reader = fs.open(path)) {
      fill(first);
      second.write(1);
      second.flush();
      Verify.verify(ByteStreams.exhaust(reader) == BYTES + 1, "an early reader");
    }
    java.nio.file.Path moved = Files.move(fs.pathToFile(path).toPath(), Paths.get("moved"));
    Verify.verify(Files.isRegularFile(moved, NOFOLLOW_LINKS), "a move");
    Files.delete(moved);
  }

  private void renamesAnOpenFile() throws IOException {
    // The test runs this without a locale, in which Java's newer file API refuses such a name.
    File file = fs.pathToFile(allocator.getLocalPathForWrite("mine/zo\u00eb", 1 << 20, conf));
    File renamed = new File(file.getPath() + ".old");
    try (OutputStream out = fs.create(new Path(file.getPath()))) {
      Verify.verify(file.renameTo(renamed), "a rename");
      fill(out);
    }
    Verify.verify(renamed.length() == BYTES && renamed.delete(), "a renamed file");
  }

  private void findsFilesAfterADirFailedHadoopsCheck() throws IOException {
    String[] dirs = System.getenv("LOCAL_DIRS").split(",", -1);
    File blocked = new File(dirs[0], "later");
    Verify.verify(blocked.createNewFile());
    conf.set("later", blocked + "," + dirs[1] + "/later");
    LocalDirAllocator later = new LocalDirAllocator("later");
    for (int number = 0; number < 4; number++) {
      String name = "attempt_1_0001_m_000000_0_spill_" + number + ".out";
      fs.create(later.getLocalPathForWrite(name, 1, conf)).close();
      Verify.verify(fs.delete(later.getLocalPathToRead(name, conf), false), "a dropped dir");
      Verify.verify(number > 0 || (blocked.delete() && blocked.mkdir()));
    }
  }

  private void getsHadoopsExceptionWhenNothingHasRoom() throws IOException {
    for (String name : new String[] {"huge", "attempt_1_0001_m_000000_0_spill_9.out"}) {
      try {
        allocator.getLocalPathForWrite(name, Long.MAX_VALUE, conf);
        throw new IllegalStateException("a file larger than every disk was given a name");
      } catch (DiskErrorException e) {
        Verify.verify(e.getMessage().startsWith("Could not find any valid local directory"));
      }
    }
  }

  private void writesUnderASecurityManager() throws IOException {
    Path early = allocator.getLocalPathForWrite("attempt_1_0001_m_000000_0_spill_0.out", 1, conf);
    fs.create(early).close();
    System.setSecurityManager(
        new SecurityManager() {
          @Override
          public void checkPermission(Permission permission) {
            if (permission instanceof LinkPermission
                || permission instanceof SocketPermission
                || permission.getActions().contains("readlink")) {
              throw new SecurityException(permission.toString());
            }
          }
        });
    for (String name : new String[] {"mine/secured", "attempt_1_0001_m_000000_0_spill_1.out"}) {
      Path path = allocator.getLocalPathForWrite(name, 1, conf);
      try (OutputStream out = fs.create(path)) {
        fill(out);
      }
      try (InputStream in = fs.open(path)) {
        Verify.verify(ByteStreams.exhaust(in) == BYTES && fs.delete(path, false), name);
      }
    }
    fs.open(early).close();
  }

  private static void fill(OutputStream out) throws IOException {
    for (int number = 0; number < CHUNKS; number++) {
      out.write(AllocatorJob.chunk(number));
    }
    out.flush();
  }
}
