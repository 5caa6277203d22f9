package io.spillway.cli;

import io.spillway.metrics.Version;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The operator's tool: {@code hadoop jar spillway.jar}. */
@Command(
    name = "hadoop jar spillway.jar",
    description = "Spillway keeps YARN's temporary files on flash while there is room.",
    mixinStandardHelpOptions = true,
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nEach command has --help, with examples and exit codes, and --json.",
    subcommands = {Check.class, Status.class, Report.class})
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    Failures.shortenHadoopsStackTraces();
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    CommandLine commandLine = new CommandLine(new Main());
    commandLine.getCommandSpec().version("Spillway " + Version.get());
    return commandLine.setExecutionExceptionHandler(
        (failure, command, parsed) -> Failures.print(failure, command));
  }
}
