package io.spillway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** The least that a client of Spark's shuffle service must do, so that the service is timed. */
final class ShuffleClient implements AutoCloseable {
  // The types of Spark's frames, and of the messages in its RPCs.
  private static final int CHUNK_REQUEST = 0;
  private static final int RPC_REQUEST = 3;
  private static final int OPEN_BLOCKS = 0;
  private static final int REGISTER_EXECUTOR = 2;

  /** A frame's type, and the numbers of its request or chunk and of its bytes. */
  private static final int HEADER_BYTES = 1 + Long.BYTES + Integer.BYTES;

  private final String app;
  private final SocketChannel socket;
  private final ByteBuffer frame = ByteBuffer.allocateDirect(1 << 20);

  /** Registers an executor whose files are all in one subdir of this dir. */
  ShuffleClient(int port, String app, Path dir) throws IOException {
    this.app = app;
    socket = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    socket.socket().setTcpNoDelay(true);
    call(REGISTER_EXECUTOR, 1, dir, 1, "sort");
  }

  /** Fetches one reducer's block of each map. */
  void fetch(int maps, int reducer, int blockBytes) throws IOException {
    List<Object> fields = Lists.newArrayList(maps);
    IntStream.range(0, maps).forEach(map -> fields.add("shuffle_0_" + map + "_" + reducer));
    long stream = call(OPEN_BLOCKS, fields.toArray()).getLong(HEADER_BYTES + 1);
    ByteBuffer requests = ByteBuffer.allocate(maps * (Long.BYTES + HEADER_BYTES));
    for (int map = 0; map < maps; map++) {
      requests.putLong(Long.BYTES + HEADER_BYTES).put((byte) CHUNK_REQUEST);
      requests.putLong(stream).putInt(map);
    }
    socket.write(ByteBuffer.wrap(requests.array()));
    for (int map = 0; map < maps; map++) {
      assertThat(nextFrame().limit()).isEqualTo(HEADER_BYTES + blockBytes);
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private ByteBuffer call(int type, Object... fields) throws IOException {
    ByteArrayDataOutput body = ByteStreams.newDataOutput();
    body.writeByte(type);
    for (Object field : Lists.asList(app, "1", fields)) {
      byte[] text = field.toString().getBytes(UTF_8);
      body.writeInt(field instanceof Integer ? (Integer) field : text.length);
      body.write(field instanceof Integer ? new byte[0] : text);
    }
    byte[] bytes = body.toByteArray();
    ByteBuffer request = ByteBuffer.allocate(Long.BYTES + HEADER_BYTES + bytes.length);
    request.putLong(request.capacity()).put((byte) RPC_REQUEST).putLong(1).putInt(bytes.length);
    socket.write(ByteBuffer.wrap(request.put(bytes).array()));
    return nextFrame();
  }

  private ByteBuffer nextFrame() throws IOException {
    return read((int) read(Long.BYTES).getLong(0) - Long.BYTES);
  }

  private ByteBuffer read(int bytes) throws IOException {
    frame.clear().limit(bytes);
    while (frame.hasRemaining()) {
      if (socket.read(frame) < 0) {
        throw new EOFException();
      }
    }
    return frame;
  }
}
