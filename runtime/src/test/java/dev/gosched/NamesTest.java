package dev.gosched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.diag.Diagnostics;
import dev.gosched.sync.ErrGroup;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NamesTest {
    @ParameterizedTest
    @EnumSource
    void everyWayToStartAGoroutineTakesAName(ThreadKind kind) {
        Chan<String> names = Chan.buffered(7);
        Body tell = () -> names.send(Thread.currentThread().getName());
        kind.start(() -> {
                    go("go", tell);
                    Go.goDetached("detached", tell);
                    new WaitGroup().go("counted", tell);
                    names.send(async("task", () -> Thread.currentThread().getName())
                            .await());
                    var group = new ErrGroup();
                    group.go("member", tell);
                    names.send(
                            group.async("result", () -> Thread.currentThread().getName())
                                    .await());
                    group.await();
                    go(tell);
                })
                .join();
        assertThat(names.stream().limit(7))
                .containsExactlyInAnyOrder("go", "detached", "counted", "task", "member", "result", "");
    }

    @Test
    void aDumpAndAnUncaughtFailureShowTheName() {
        Chan<Boolean> step = Chan.unbuffered();
        var reported = new CompletableFuture<String>();
        go("refund", () -> {
            Thread.currentThread().setUncaughtExceptionHandler((thread, _) -> reported.complete(thread.getName()));
            step.receive();
            throw new IOException();
        });
        Await.until("the dump names it", () -> Diagnostics.dumpText().contains("\"refund\""));
        step.send(true);
        assertThat(reported.join()).matches("goroutine \\d+ \\(refund\\) from dev.gosched.NamesTest");
    }

    @Test
    void aChannelShowsItsStateAndNoElement() {
        Chan<String> chan = Chan.buffered(4);
        chan.send("secret");
        assertThat(chan.toString()).matches("Chan@\\p{XDigit}+\\[1 of 4]");
        chan.close(new IOException("disk"));
        assertThat(chan.toString()).endsWith("[1 of 4, failed: java.io.IOException: disk]");

        Chan<String> meeting = Chan.unbuffered();
        var receiver = ThreadKind.GOROUTINE.startParked(meeting::receiveOrNull);
        assertThat(meeting.toString()).endsWith("[unbuffered, receivers wait]");
        meeting.close();
        receiver.join();
        assertThat(meeting.toString()).endsWith("[unbuffered, closed]");
        assertThat(Go.after(Duration.ofHours(2)).toString()).contains("[timer, due in PT");
    }

    @Test
    void aContextShowsItsStateAndNoValue() {
        assertThat(Context.background()).hasToString("Context[never done]");
        var ctx = Context.background()
                .withValue(new Context.Key<>("token"), "secret")
                .withDeadline(Instant.parse("2200-01-01T00:00:00Z"));
        assertThat(ctx).hasToString("Context[live, deadline 2200-01-01T00:00:00Z, keys [token]]");
        ctx.cancel(new IOException("gone"));
        assertThat(ctx.toString()).startsWith("Context[done: java.io.IOException: gone, ");
    }

    @Test
    void aTaskShowsItsNameAndState() {
        Chan<Integer> step = Chan.unbuffered();
        Task<Integer> task = async("refund", () -> step.receive() + step.receive());
        step.send(1);
        assertThat(task.toString()).matches("Task@\\p{XDigit}+\\[\"refund\", running]");
        task.cancel();
        select(task.onDone());
        assertThat(task.toString()).endsWith("[\"refund\", cancelled]");
        assertThat(Task.from(CompletableFuture.completedFuture(1)).toString()).endsWith("[succeeded]");
        assertThat(Task.from(CompletableFuture.failedFuture(new IOException())).toString())
                .endsWith("[failed: java.io.IOException]");
    }
}
