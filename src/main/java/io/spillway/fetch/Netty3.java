package io.spillway.fetch;

import static java.util.Objects.requireNonNull;

import io.spillway.reflect.Reflect;
import java.io.IOException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** The Netty of Hadoop up to 3.3. */
final class Netty3 extends Netty {
  private final Class<?> downstream = type("channel.ChannelDownstreamHandler");
  private final Class<?> messageEvent = type("channel.MessageEvent");

  private final Class<?> channels = type("channel.Channels");

  Netty3(Class<?> channelType, Responses responses, BlockSource source) {
    super(channelType, "buffer.ChannelBuffers", responses, source);
  }

  @Override
  public void serveAccepted(Object listener) throws IOException {
    Object config = Reflect.call(listener, "getConfig");
    Object stock = Reflect.call(config, "getPipelineFactory");
    Object factory =
        implement(
            type("channel.ChannelPipelineFactory"),
            (method, arguments) -> addTo(Reflect.call(stock, "getPipeline")));
    Reflect.call(config, "setPipelineFactory", factory);
  }

  @Override
  public void serve(Object channel) throws IOException {
    addTo(Reflect.call(channel, "getPipeline"));
  }

  // With this Netty, whoever wrote a region frees it when the write is done.
  @Override
  public void discardRegion(Object region) {}

  private Object addTo(Object pipeline) {
    try {
      if (Reflect.call(pipeline, "get", handlerName) == null) {
        Reflect.call(pipeline, "addLast", handlerName, implement(downstream, new Handler()));
      }
    } catch (IOException | RuntimeException e) {
      source.failed(e);
    }
    return pipeline;
  }

  private final class Handler implements Behaviour, HeldWrites.Wire {
    private final HeldWrites writes = new HeldWrites(Netty3.this, this, responses, source);
    private volatile @Nullable Object context;

    @Override
    public @Nullable Object call(Method method, Object[] arguments) throws IOException {
      context = arguments[0];
      Object event = arguments[1];
      if (!messageEvent.isInstance(event)
          || !writes.hold(Reflect.call(event, "getMessage"), Reflect.call(event, "getFuture"))) {
        Reflect.call(arguments[0], "sendDownstream", event);
      }
      return null;
    }

    @Override
    public boolean isOpen() throws IOException {
      return (Boolean) Reflect.call(Reflect.call(requireNonNull(context), "getChannel"), "isOpen");
    }

    @Override
    public void execute(Runnable task) throws IOException {
      Reflect.call(Reflect.call(requireNonNull(context), "getPipeline"), "execute", task);
    }

    @Override
    public void send(Object message, Object promise) throws IOException {
      Reflect.call(channels, "write", context, promise, message);
    }
  }
}
