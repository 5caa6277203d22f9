package io.spillway.cli;

import com.google.common.base.CharMatcher;
import io.spillway.text.Format;
import java.nio.file.FileSystemException;
import org.apache.log4j.LogManager;
import org.apache.log4j.spi.ThrowableRendererSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/**
 * Tells the operator of a failure in one line. Stack traces appear only when Hadoop logs at the
 * DEBUG level.
 */
final class Failures {
  private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

  private Failures() {}

  /**
   * Hadoop logs a stack trace before it throws, as when it meets broken XML. Its shutdown hook
   * reads the configuration again, and prints another if it dies of it.
   */
  static void shortenHadoopsStackTraces() {
    if (!LOG.isDebugEnabled()) {
      ((ThrowableRendererSupport) LogManager.getLoggerRepository())
          .setThrowableRenderer(failure -> new String[] {describe(failure)});
      Thread.setDefaultUncaughtExceptionHandler(
          (thread, failure) -> LOG.error("The thread {} failed", thread.getName(), failure));
    }
  }

  /** Prints a failure that has ended a command, and returns that command's exit code for it. */
  static int print(Exception failure, CommandLine command) {
    LOG.debug("The command failed", failure);
    command.getErr().println(describe(failure));
    return command.getCommandSpec().exitCodeOnExecutionException();
  }

  static String describe(Throwable failure) {
    String message = failure.getMessage();
    // The message of a FileSystemException is often no more than the path.
    if (message == null || failure instanceof FileSystemException) {
      message = failure.getClass().getSimpleName() + (message == null ? "" : ": " + message);
    }
    return Format.plain(CharMatcher.whitespace().trimAndCollapseFrom(message, ' '));
  }
}
