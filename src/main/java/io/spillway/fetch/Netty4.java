package io.spillway.fetch;

import static java.util.Objects.requireNonNull;

import io.spillway.reflect.Reflect;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The Netty of Spark, and of Hadoop from 3.4 on. */
final class Netty4 extends Netty {
  private final Class<?> inbound = type("channel.ChannelInboundHandler");
  private final Class<?> outbound = type("channel.ChannelOutboundHandler");

  /** For each event of a handler, the method of its context that hands the event on. */
  private final Map<String, Method> onwards = new HashMap<>();

  Netty4(Class<?> channelType, Responses responses, BlockSource source) {
    super(channelType, "buffer.Unpooled", responses, source);
    Class<?> context = type("channel.ChannelHandlerContext");
    try {
      for (Method event : outbound.getDeclaredMethods()) {
        onwards.put(event.getName(), context.getMethod(event.getName(), afterContext(event)));
      }
      for (Method event : inbound.getDeclaredMethods()) {
        String name = event.getName();
        String fire = "fire" + Character.toUpperCase(name.charAt(0)) + name.substring(1);
        onwards.put(name, context.getMethod(fire, afterContext(event)));
      }
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void serveAccepted(Object listener) throws IOException {
    Object acceptor =
        implement(
            inbound,
            (event, arguments) -> {
              handOn(event, arguments);
              if (event.getName().equals("channelRead")) {
                serveOnceSetUp(arguments[1]);
              }
              return null;
            });
    Reflect.call(Reflect.call(listener, "pipeline"), "addFirst", handlerName, acceptor);
  }

  @Override
  public void serve(Object channel) throws IOException {
    Object pipeline = Reflect.call(channel, "pipeline");
    if (Reflect.call(pipeline, "get", handlerName) == null) {
      Reflect.call(pipeline, "addLast", handlerName, implement(outbound, new Handler(channel)));
    }
  }

  @Override
  public void discardRegion(Object region) throws IOException {
    Reflect.call(region, "release");
  }

  /** The server's own handlers are added by a task that is already on the channel's event loop. */
  private void serveOnceSetUp(Object channel) {
    Runnable add =
        () -> {
          try {
            serve(channel);
          } catch (IOException | RuntimeException e) {
            source.failed(e);
          }
        };
    try {
      ((Executor) Reflect.call(channel, "eventLoop")).execute(add);
    } catch (IOException | RuntimeException e) {
      // The server could not take the connection on, and has closed it.
    }
  }

  private void handOn(Method event, Object[] arguments) throws ReflectiveOperationException {
    Method next = onwards.get(event.getName());
    if (next != null) {
      next.invoke(arguments[0], Arrays.copyOfRange(arguments, 1, arguments.length));
    }
  }

  private static Class<?>[] afterContext(Method event) {
    return Arrays.copyOfRange(event.getParameterTypes(), 1, event.getParameterCount());
  }

  /** The last handler of a connection, and so the first to see what is written to it. */
  private final class Handler implements Behaviour, HeldWrites.Wire {
    private final Object channel;
    private final HeldWrites writes = new HeldWrites(Netty4.this, this, responses, source);
    private @Nullable Object context;

    Handler(Object channel) {
      this.channel = channel;
    }

    @Override
    public @Nullable Object call(Method event, Object[] arguments)
        throws ReflectiveOperationException {
      context = arguments[0];
      if (!event.getName().equals("write") || !writes.hold(arguments[1], arguments[2])) {
        handOn(event, arguments);
      }
      return null;
    }

    @Override
    public boolean isOpen() throws IOException {
      return (Boolean) Reflect.call(channel, "isOpen");
    }

    @Override
    public void execute(Runnable task) throws IOException {
      ((Executor) Reflect.call(channel, "eventLoop")).execute(task);
    }

    @Override
    public void send(Object message, Object promise) throws IOException {
      Reflect.call(requireNonNull(context), "writeAndFlush", message, promise);
    }
  }
}
