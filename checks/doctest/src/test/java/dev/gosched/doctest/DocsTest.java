package dev.gosched.doctest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DocsTest {
    private static final Path ROOT = Path.of("../..");

    static List<Path> pages() throws IOException {
        try (var docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of(ROOT.resolve("README.md"), ROOT.resolve("CONTRIBUTING.md")), docs.sorted())
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everySnippetCompiles(Path page) throws IOException {
        assertThat(compilerErrors(page)).as("errors in %s", page).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyRelativeLinkLeadsSomewhere(Path page) {
        assertThat(new Page(page).brokenLinks()).as("broken links in %s", page).isEmpty();
    }

    @Test
    void aMistakeInEachKindOfSnippetIsFoundAtItsLine(@TempDir Path dir) throws IOException {
        Path page = Files.writeString(dir.resolve("page.md"), """
                ```java
                import dev.gosched.Chan;
                void main() { go(() -> {}); }
                ```
                <!-- given: Chan<String> names; -->
                ```java
                names.send("fine");
                names.send(1);
                ```
                - In a list:
                  ```java
                  void nap() { sleep(1); }
                  ```
                """);

        assertThat(compilerErrors(page))
                .map(error -> error.substring(0, error.indexOf(':')))
                .containsExactly("line 3", "line 8", "line 12");
    }

    @Test
    void eachKindOfBrokenLinkIsFound(@TempDir Path dir) throws IOException {
        Path page = Files.writeString(dir.resolve("page.md"), """
                # The `go` call
                [a](#the-go-call) [b](page.md#the-go-call) [c](https://example.org) `<img src="code.png">`
                [d](gone.md) [e](page.md#gone) ![f](gone.png) <img src="gone.svg">
                """);

        assertThat(new Page(page).brokenLinks()).containsExactly("gone.md", "page.md#gone", "gone.png", "gone.svg");
    }

    private static List<String> compilerErrors(Path page) throws IOException {
        List<String> errors = new ArrayList<>();
        for (Snippet snippet : new Page(page).snippets()) errors.addAll(snippet.errors());
        return errors;
    }
}
