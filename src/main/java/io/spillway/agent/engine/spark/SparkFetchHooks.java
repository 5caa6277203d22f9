package io.spillway.agent.engine.spark;

import io.spillway.fetch.Netty;
import io.spillway.fetch.SparkChunks;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Has the blocks that an executor serves to others read ahead, as its own reads are. */
public final class SparkFetchHooks {
  private static volatile @Nullable Netty netty;

  private SparkFetchHooks() {}

  public static @Nullable Object serve(Object handler, Object channel) throws IOException {
    Netty known = netty;
    if (known == null) {
      known = Netty.of(channel, new SparkChunks(), SparkEngine.files().placer.blocks());
      netty = known;
    }
    known.serve(channel);
    return null;
  }
}
