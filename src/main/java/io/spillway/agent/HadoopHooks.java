package io.spillway.agent;

import io.spillway.protocol.Fault;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What Hadoop's classes call once they are hooked. Only JDK types cross here. */
public final class HadoopHooks {
  private HadoopHooks() {}

  /** Returns null to let Hadoop choose. */
  public static @Nullable String pathForWrite(
      String dirs, String name, long sizeHint, boolean checkWrite, Class<?> diskError)
      throws Exception {
    Agent agent = Agent.get();
    try {
      return agent.hadoop.allocate(dirs, name, sizeHint, checkWrite);
    } catch (HadoopFiles.NoRoomException e) {
      throw (Exception) diskError.getConstructor(String.class).newInstance(e.getMessage());
    } catch (RuntimeException | LinkageError e) {
      agent.client.report(Fault.HOOK_THREW);
      return null;
    }
  }

  /** Returns null to let Hadoop search. */
  public static @Nullable String pathToRead(String dirs, String name) {
    Agent agent = Agent.get();
    try {
      return agent.hadoop.findOnHiddenFlash(dirs, name);
    } catch (RuntimeException | LinkageError e) {
      agent.client.report(Fault.HOOK_THREW);
      return null;
    }
  }

  public static FileOutputStream open(File file) throws IOException {
    return open(file, false);
  }

  public static FileOutputStream open(File file, boolean append) throws IOException {
    Agent agent = Agent.get();
    try {
      return agent.hadoop.open(file, append);
    } catch (RuntimeException | LinkageError e) {
      agent.client.report(Fault.HOOK_THREW);
      return new FileOutputStream(file, append);
    }
  }

  public static boolean delete(File file) {
    return Agent.get().links.delete(file, HadoopNames.kindOf(file.getPath()));
  }

  public static boolean renameTo(File from, File to) {
    return Agent.get().hadoop.rename(from, to);
  }
}
