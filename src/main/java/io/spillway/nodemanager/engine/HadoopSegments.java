package io.spillway.nodemanager.engine;

import io.spillway.fetch.Block;
import io.spillway.fetch.Netty;
import io.spillway.fetch.Responses;
import io.spillway.reflect.Reflect;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The responses of MapReduce's ShuffleHandler, which has opened and checked each file. */
final class HadoopSegments implements Responses {
  private static final String PLAIN = ".FadvisedFileRegion";
  private static final String ENCRYPTED = ".FadvisedChunkedFile";

  @Override
  public @Nullable Block blockOf(Object message) {
    if (is(message, PLAIN)) {
      return new Block(pathOf(message), number(message, "position"), number(message, "count"));
    }
    if (is(message, ENCRYPTED)) {
      long start = number(message, "startOffset");
      return new Block(pathOf(message), start, number(message, "endOffset") - start);
    }
    return null;
  }

  @Override
  public Object withBytes(Object message, byte[] bytes, Netty netty) throws IOException {
    Object buffer = netty.wrap(bytes);
    if (is(message, PLAIN)) {
      netty.discardRegion(message);
    } else {
      Reflect.call(message, "close");
    }
    return buffer;
  }

  @Override
  public boolean areOrdered() {
    return true;
  }

  private static boolean is(Object message, String type) {
    return message.getClass().getName().endsWith(type);
  }

  private static String pathOf(Object message) {
    return (String) Reflect.field(message, "identifier");
  }

  private static long number(Object message, String field) {
    return (Long) Reflect.field(message, field);
  }
}
