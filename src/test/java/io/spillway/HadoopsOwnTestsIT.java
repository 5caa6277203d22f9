package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.spillway.jobs.SparkRun;
import io.spillway.testing.EngineJars;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import io.spillway.testing.SmallDrive;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Hadoop's own tests of its allocator and local filesystem, run inside a container's local dir. */
@Tag("slow")
@Timeout(900)
final class HadoopsOwnTestsIT {
  private static final String[] SUITES = {
    "TestLocalDirAllocator",
    "TestFileUtil",
    "TestLocalFileSystem",
    "TestRawLocalFileSystemContract",
    "TestFSMainOperationsLocalFileSystem",
    "TestLocalFSFileContextMainOperations",
    "TestSymlinkLocalFSFileSystem",
    "TestSymlinkLocalFSFileContext",
    "TestLocalFSFileContextCreateMkdir",
    "TestLocalFileSystemPermission",
    "TestFcLocalFsUtil",
    "TestFcLocalFsPermission",
    "TestChecksumFileSystem",
    "TestChecksumFs",
    "contract.rawlocal.TestRawLocalContractVectoredRead",
    "contract.localfs.TestLocalFSContractVectoredRead",
    "contract.rawlocal.TestRawLocalContractBulkDelete",
    "contract.localfs.TestLocalFSContractBulkDelete",
    "contract.rawlocal.TestRawlocalContractPathHandle"
  };
  private static final String[] CONTRACTS = {
    "Append", "Create", "Delete", "GetFileStatus", "Mkdir", "Open", "Rename", "Seek", "SetTimes"
  };

  @TempDir Path home;

  /** Prints how each test ended. */
  public static final class Runner extends RunListener {
    public static void main(String[] suites) throws ClassNotFoundException {
      JUnitCore junit = new JUnitCore();
      junit.addListener(new Runner());
      for (String suite : suites) {
        junit.run(Class.forName("org.apache.hadoop.fs." + suite));
      }
      System.exit(0);
    }

    @Override
    public void testFinished(Description test) {
      System.out.println("RESULT ran " + test);
    }

    @Override
    public void testFailure(Failure failure) {
      System.out.println("RESULT failed " + failure.getDescription());
    }
  }

  @Test
  void endTheSameWithTheAgentAsWithoutOnRoomyFlashAndOnFull() throws Exception {
    describeTheLocalFilesystem();
    try (SmallDrive drive = new SmallDrive(home, 64);
        LocalService service = new LocalService(home, drive.root, 2, "")) {
      List<String> stock = results(service, false);
      long failed = stock.stream().filter(line -> line.startsWith("RESULT failed")).count();

      assertThat(stock.size() - 2 * failed).as("passed on stock").isGreaterThan(750);

      System.out.println((stock.size() - 2 * failed) + " of Hadoop's tests pass on stock");

      assertThat(results(service, true)).containsExactlyInAnyOrderElementsOf(stock);
      drive.fill();
      assertThat(results(service, true)).containsExactlyInAnyOrderElementsOf(stock);

      assertThat(service.metric("AgentsAttached")).isGreaterThanOrEqualTo(2);
      assertThat(service.metric("HooksFailed")).isZero();
    }
  }

  /** The contract suites read what to expect from a file that the tests' jar lacks. */
  private void describeTheLocalFilesystem() throws IOException {
    Configuration contract = new Configuration(false);
    for (String feature :
        Splitter.on(' ')
            .split(
                "is-case-sensitive supports-unix-permissions supports-settimes supports-getfilestatus"
                    + " supports-seek supports-positioned-readable rejects-seek-past-eof"
                    + " supports-strict-exceptions rename-overwrites-dest rename-creates-dest-dirs"
                    + " rename-remove-dest-if-empty-dir supports-append")) {
      contract.setBoolean("fs.contract." + feature, true);
    }
    Path dir = Files.createDirectories(home.resolve("conf/contract"));
    for (String name : new String[] {"localfs.xml", "rawlocal.xml"}) {
      try (OutputStream out = Files.newOutputStream(dir.resolve(name))) {
        contract.writeXml(out);
      }
    }
  }

  private List<String> results(LocalService service, boolean agent) throws Exception {
    Path data = Paths.get(service.appDirs.get(1), "data");
    Processes.run("rm", "-rf", data);
    List<String> words =
        Lists.newArrayList("-Dtest.build.data=" + data, "-ea", Runner.class.getName());
    Collections.addAll(words, SUITES);
    for (String contract : CONTRACTS) {
      words.add("contract.localfs.TestLocalFSContract" + contract);
      words.add("contract.rawlocal.TestRawlocalContract" + contract);
    }
    String classpath =
        home.resolve("conf")
            + ":"
            + new File("target/test-classes").getAbsolutePath()
            + ":"
            + EngineJars.hadoopTests()
            + "/*";
    ProcessBuilder jvm =
        service.container(
            System.getProperty("java.home"), agent, classpath, words.toArray(new String[0]));
    // Without root's right to ignore modes, on which many of the tests count.
    jvm.command()
        .addAll(0, Arrays.asList("setpriv", "--bounding-set=-dac_override,-dac_read_search"));
    return new SparkRun(jvm, 300).results();
  }
}
