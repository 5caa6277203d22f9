package io.spillway.fetch;

import io.spillway.reflect.Reflect;
import java.io.IOException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * One copy of Netty, in any package and class loader. It puts a {@link BlockSource} between a
 * shuffle server and its connections, after the server's own checks and before its encryption.
 */
public abstract class Netty {
  private static final String CHANNEL = ".channel.AbstractChannel";

  final Responses responses;
  final BlockSource source;

  /** The name of our handler in each pipeline. */
  final String handlerName;

  private final Class<?> channelType;
  private final Class<?> buffers;
  private final Class<?> futureListener;

  /** Takes the name of the class that wraps bytes as a buffer. */
  Netty(Class<?> channelType, String buffers, Responses responses, BlockSource source) {
    this.channelType = channelType;
    this.responses = responses;
    this.source = source;
    this.buffers = type(buffers);
    futureListener = type("channel.ChannelFutureListener");
    handlerName = "spillway-" + System.identityHashCode(source);
  }

  /** The Netty that made this channel. Throws an IllegalStateException if it is not one we know. */
  public static Netty of(Object channel, Responses responses, BlockSource source) {
    Class<?> type = Reflect.ancestor(channel, CHANNEL);
    if (type == null) {
      throw new IllegalStateException(channel.getClass().getName() + " is not a Netty channel");
    }
    return type.getName().contains("jboss.netty")
        ? new Netty3(type, responses, source)
        : new Netty4(type, responses, source);
  }

  /** Serves the connections that this listening channel accepts from now on. */
  public abstract void serveAccepted(Object listener) throws IOException;

  /** Serves this connection, unless it is served already. */
  public abstract void serve(Object channel) throws IOException;

  /** The bytes as a message. */
  public final Object wrap(byte[] bytes) throws IOException {
    return Reflect.call(buffers, "wrappedBuffer", (Object) bytes);
  }

  /** Frees a file region that will not be sent. */
  public abstract void discardRegion(Object region) throws IOException;

  /** Takes a name under Netty's own package, such as "channel.ChannelHandler". */
  final Class<?> type(String name) {
    String full = channelType.getName();
    return Reflect.classBeside(
        channelType, full.substring(0, full.length() - CHANNEL.length()) + '.' + name);
  }

  /** What an object that stands for one of Netty's interfaces does when it is called. */
  interface Behaviour {
    @Nullable Object call(Method method, Object[] arguments) throws Exception;
  }

  @SuppressWarnings("ReferenceEquality") // It is the proxy's own equals.
  static Object implement(Class<?> type, Behaviour behaviour) {
    return java.lang.reflect.Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> {
          if (method.getDeclaringClass() != Object.class) {
            return behaviour.call(method, arguments);
          }
          return method.getName().equals("equals")
              ? (Object) (proxy == arguments[0])
              : method.invoke(behaviour);
        });
  }

  /** Runs a task on the event loop once the promise's message has been sent or has failed. */
  final void whenDone(Object promise, Runnable task) throws IOException {
    Behaviour run =
        (method, arguments) -> {
          task.run();
          return null;
        };
    Reflect.call(promise, "addListener", implement(futureListener, run));
  }
}
