// Starts one goroutine for each name in a file, where each is written as the Base64 of its UTF-8.

import dev.gosched.Go;

void main(String[] args) throws IOException {
    var lines = Files.readAllLines(Path.of(args[0]));
    Go.run(() -> {
        for (String line : lines) {
            Go.async(() -> {
                Thread.currentThread().setName(new String(Base64.getDecoder().decode(line), StandardCharsets.UTF_8));
                Go.sleep(Duration.ofMillis(1));
                return line;
            }).await();
        }
    });
}
