package io.spillway.agent;

import io.spillway.protocol.Message;
import java.io.File;

/** The dirs of one LocalDirAllocator setting, by volume. */
final class AllocatorDirs {
  final String setting;
  final long volumes;
  private final String[] dirByVolume;

  AllocatorDirs(String setting, AppDirs appDirs) {
    this.setting = setting;
    dirByVolume = new String[appDirs.count()];
    long found = 0;
    for (String entry : setting.split("[,\n]", -1)) {
      String trimmed = entry.trim();
      String dir = new File(trimmed.startsWith("file:") ? trimmed.substring(5) : trimmed).getPath();
      int volume = appDirs.volumeOf(dir);
      if (volume != Message.NO_VOLUME) {
        dirByVolume[volume] = dir;
        found |= AppDirs.bit(volume);
      }
    }
    volumes = found & appDirs.writable;
  }

  String dirOn(int volume) {
    return dirByVolume[volume];
  }

  boolean holds(String name) {
    for (String dir : dirByVolume) {
      if (dir != null && new File(dir, name).exists()) {
        return true;
      }
    }
    return false;
  }
}
