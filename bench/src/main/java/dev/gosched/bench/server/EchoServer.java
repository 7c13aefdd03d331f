package dev.gosched.bench.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Answers each request with the same bytes, on a virtual thread for each connection. The twin of echo.go. */
public final class EchoServer {
    private static final byte[] END_OF_REQUEST = "\r\n\r\n".getBytes(US_ASCII);
    private static final byte[] REPLY = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello".getBytes(US_ASCII);

    /** The kernel lowers this to its limit, which is what Go asks for. */
    private static final int BACKLOG = 65_535;

    private EchoServer() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        try (var listener = new ServerSocket(0, BACKLOG, InetAddress.getLoopbackAddress())) {
            System.out.println("listening on " + listener.getLocalPort());
            Thread.startVirtualThread(() -> accept(listener)).join();
        }
    }

    private static void accept(ServerSocket listener) {
        try {
            while (true) {
                Socket socket = listener.accept();
                Thread.startVirtualThread(() -> serve(socket));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void serve(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true); // Go's default
            InputStream in = socket.getInputStream();
            OutputStream out = socket.getOutputStream();
            byte[] buffer = new byte[512];
            int matched = 0;
            for (int count; (count = in.read(buffer)) > 0; ) {
                for (int i = 0; i < count; i++) {
                    matched = buffer[i] == END_OF_REQUEST[matched] ? matched + 1 : 0;
                    if (matched == END_OF_REQUEST.length) {
                        matched = 0;
                        out.write(REPLY);
                    }
                }
            }
        } catch (IOException reset) {
            // How wrk leaves. It reports any connection that breaks earlier.
        }
    }
}
