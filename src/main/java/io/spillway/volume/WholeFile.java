package io.spillway.volume;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Writes a file so that a reader, or a crash, finds the old content or all of the new. */
public final class WholeFile {
  private WholeFile() {}

  /** Takes the mode as {@code ls} prints it, which holds whatever the umask. */
  public static void write(Path file, byte[] content, String mode) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".part");
    Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rw-------");
    Files.deleteIfExists(draft);
    Files.createFile(draft, PosixFilePermissions.asFileAttribute(ownerOnly));
    try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
      out.write(content);
      out.getFD().sync();
    }
    Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString(mode));
    Files.move(draft, file, ATOMIC_MOVE);
  }
}
