package io.spillway.testing;

/** What goes wrong with a flash drive, whose local dir is "yarn", and how it is put right. */
public enum DriveFault {
  DIES("FAILED"),
  TURNS_READ_ONLY("FAILED"),
  HANGS("SILENT"),
  VANISHES("ABSENT"),
  IS_WIPED("READY"),
  CRASHES_AND_IS_REPAIRED("READY"),
  LOSES_ITS_TREE("READY"),
  RUNS_OUT_OF_INODES("FULL"),
  IS_FILLED_BY_ANOTHER_TENANT("FULL");

  /** What JMX says while it lasts. */
  public final String health;

  DriveFault(String health) {
    this.health = health;
  }

  /** Whether tasks may have to be run again. */
  public boolean losesFiles() {
    return !health.equals("FULL") && this != HANGS;
  }

  public void strike(SmallDrive drive) throws Exception {
    switch (this) {
      case DIES:
        drive.die();
        break;
      case TURNS_READ_ONLY:
        drive.turnReadOnly();
        break;
      case HANGS:
        drive.freeze();
        break;
      case VANISHES:
        drive.unmount();
        break;
      case IS_WIPED:
        drive.replace();
        break;
      case CRASHES_AND_IS_REPAIRED:
        drive.crash();
        drive.repair();
        break;
      case LOSES_ITS_TREE:
        // Running containers may make dirs again faster than they go.
        Processes.run("bash", "-c", "rm -rf --one-file-system \"$0\"/yarn/* || true", drive.root);
        break;
      case RUNS_OUT_OF_INODES:
        drive.takeInodes(0);
        break;
      case IS_FILLED_BY_ANOTHER_TENANT:
        drive.fill();
        break;
    }
  }

  public void mend(SmallDrive drive) throws Exception {
    switch (this) {
      case DIES:
        drive.replace();
        break;
      case TURNS_READ_ONLY:
        drive.repair();
        break;
      case HANGS:
        drive.thaw();
        break;
      case VANISHES:
        drive.mount();
        break;
      default:
        drive.empty();
    }
  }
}
