package dev.gosched.doctest;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.commonmark.ext.heading.anchor.HeadingAnchorExtension;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** A Markdown file. */
record Page(Path file) {
    private static final Parser PARSER =
            Parser.builder().includeSourceSpans(IncludeSourceSpans.BLOCKS).build();
    private static final HtmlRenderer RENDERER = HtmlRenderer.builder()
            .extensions(List.of(HeadingAnchorExtension.create()))
            .percentEncodeUrls(true)
            .build();

    private static final Pattern GIVEN = Pattern.compile("(?s)<!--\\s*given:(.*)-->");
    private static final Pattern TARGET = Pattern.compile("(?<=\\s)(?:href|src|srcset)=\"([^\"]*)\"(?=[^<]*>)");

    List<Snippet> snippets() {
        return descendants(parse())
                .<Snippet>mapMulti((node, snippets) -> {
                    if (node instanceof FencedCodeBlock block && block.getInfo().matches("(?i)java\\b.*")) {
                        int fence = block.getSourceSpans().getFirst().getLineIndex() + 1;
                        snippets.accept(new Snippet(fence + 1, givenBefore(block), block.getLiteral()));
                    }
                })
                .toList();
    }

    /** The relative links and images that lead to no file, or to no heading of a page. */
    List<String> brokenLinks() {
        return TARGET.matcher(html())
                .results()
                .map(match -> match.group(1))
                .filter(target -> !target.matches("\\w+:.*") && !leadsSomewhere(URI.create(target)))
                .toList();
    }

    private boolean leadsSomewhere(URI link) {
        Path target = link.getPath().isEmpty() ? file : file.resolveSibling(link.getPath());
        if (link.getPath().startsWith("/") || !Files.exists(target)) return false;
        return link.getFragment() == null
                || !target.toString().endsWith(".md")
                || new Page(target).html().contains(" id=\"" + link.getFragment() + '"');
    }

    private static String givenBefore(Node block) {
        if (!(block.getPrevious() instanceof HtmlBlock comment)) return "";
        var given = GIVEN.matcher(comment.getLiteral());
        return given.find() ? given.group(1) : "";
    }

    private static Stream<Node> descendants(Node parent) {
        return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNext)
                .flatMap(child -> Stream.concat(Stream.of(child), descendants(child)));
    }

    private String html() {
        return RENDERER.render(parse());
    }

    private Node parse() {
        try {
            return PARSER.parse(Files.readString(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
