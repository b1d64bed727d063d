package io.github.handrail.example;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/** The files that the demo stores. It only reads their folder, and follows no link out of it. */
final class DemoFiles extends SimpleFileVisitor<Path> {
  private static final int MAX_FILES = 500;

  private final Path given;
  private final Path root;
  private final List<Path> files = new ArrayList<>();
  private int skipped;

  private DemoFiles(Path given) throws IOException {
    this.given = given;
    this.root = given.toRealPath();
  }

  static DemoFiles in(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new IllegalArgumentException(folder + " is neither a folder nor a command");
    }
    var found = new DemoFiles(folder);
    Files.walkFileTree(found.root, found);
    if (found.files.isEmpty()) {
      throw new IllegalArgumentException(folder + " holds no readable file of up to 4 MiB");
    }
    return found;
  }

  int count() {
    return files.size();
  }

  StoreFile.Input read(int index) throws IOException {
    Path file = files.get(index);
    return new StoreFile.Input(name(file), Files.readAllBytes(file));
  }

  private String name(Path file) {
    return root.relativize(file).toString();
  }

  @Override
  public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
    if (attributes.isRegularFile()
        && attributes.size() <= StoreFile.MAX_BYTES
        && Files.isReadable(file)
        && StoreFile.isValidName(name(file))) {
      files.add(file);
    } else {
      skipped++;
    }
    return files.size() < MAX_FILES ? FileVisitResult.CONTINUE : FileVisitResult.TERMINATE;
  }

  @Override
  public FileVisitResult visitFileFailed(Path file, IOException e) {
    skipped++;
    return FileVisitResult.CONTINUE;
  }

  @Override
  public String toString() {
    return given
        + (files.size() < MAX_FILES ? "" : " (its first " + MAX_FILES + " files)")
        + (skipped == 0 ? "" : " (" + skipped + " skipped: links, unreadable or too large)");
  }
}
