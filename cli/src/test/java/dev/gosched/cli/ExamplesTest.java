package dev.gosched.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ExamplesTest {
    private static final String SHA_256_OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    @TempDir
    Path dir;

    @Test
    void theSievePrintsPrimes() throws Exception {
        assertThat(example("Sieve.java", "500").cleanOutput())
                .hasSize(500)
                .startsWith("2", "3", "5", "7", "11", "13")
                .endsWith("3571");
    }

    @Test
    void theWorkerPoolHashesEveryFileOnce() throws Exception {
        Path nested = Files.createDirectories(dir.resolve("data/nested"));
        var expected = new String[50];
        for (int i = 0; i < expected.length; i++) {
            Files.writeString(nested.resolve("file" + i), "abc");
            expected[i] = SHA_256_OF_ABC + "  data/nested/file" + i;
        }

        assertThat(example("WorkerPool.java", "data").cleanOutput()).containsExactlyInAnyOrder(expected);
    }

    @Test
    void aFailureInTheWorkerPoolEndsTheProgram() throws Exception {
        assertThat(example("WorkerPool.java", "missing").failure()).contains("NoSuchFileException: missing");
    }

    @Test
    void thePipelineLosesNoLineOfAPartialBatch() throws Exception {
        assertThat(example("Pipeline.java", "10010").cleanOutput())
                .containsExactly("200: 9009 requests", "404: 1001 requests");
    }

    @Test
    void everyParkedGoroutineWakes() throws Exception {
        List<String> lines = example("MillionGoroutines.java", "100000").cleanOutput();

        assertThat(lines.getFirst()).startsWith("started 100000 goroutines");
        assertThat(lines.getLast()).startsWith("woke 100000 goroutines");
    }

    @Test
    void theBatcherWritesEveryRowInBatchesOfBoundedSize() throws Exception {
        List<Integer> sizes = example("Batcher.java", "1010").cleanOutput().stream()
                .map(line -> Integer.valueOf(line.replaceAll("\\D", "")))
                .toList();

        assertThat(sizes).allMatch(size -> size > 0 && size <= 100);
        assertThat(sizes.stream().mapToInt(size -> size).sum()).isEqualTo(1010);
    }

    @Test
    void theBrokerDeliversToEverySubscriberOfATopicAndOutlivesOneThatLeaves() throws Exception {
        assertThat(example("PubSub.java", "1000").cleanOutput())
                .containsExactlyInAnyOrder(
                        "billing got 1000 from orders",
                        "shipping got 1000 from orders",
                        "sampler got 3 from orders",
                        "pager got 10 from alerts");
    }

    @Test
    void aTerminatedServiceFinishesEveryJobThatItAccepted() throws Exception {
        Path source = Home.ROOT.resolve("examples/GracefulShutdown.java");
        Process service = Child.gosched(dir, "run", source.toString()).start();
        try (var output = service.inputReader()) {
            assertThat(output.readLine()).startsWith("working");
            assertThat(output.readLine()).startsWith("finished job");
            service.toHandle().destroy();

            List<String> rest = output.readAllLines();
            long finished = 1
                    + rest.stream()
                            .filter(line -> line.startsWith("finished job"))
                            .count();
            assertThat(rest).endsWith("stopped after " + finished + " jobs");
        } finally {
            service.destroyForcibly();
        }
    }

    private Child.Result example(String name, String argument) throws Exception {
        Path source = Home.ROOT.resolve("examples").resolve(name);
        return Child.gosched(dir, "run", source.toString(), argument).run();
    }
}
