package dev.gosched.internal.text;

import java.io.IOException;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes JSON, since the runtime has no dependency to do it. */
public final class Json {
    private Json() {}

    /** An object whose members keep their order, from a name, its value, the next name and so on. */
    public static Map<Object, @Nullable Object> object(@Nullable Object... members) {
        Map<Object, @Nullable Object> object = new LinkedHashMap<>();
        for (int i = 0; i < members.length; i += 2) object.put(String.valueOf(members[i]), members[i + 1]);
        return object;
    }

    /** Takes maps, streams, strings, finite numbers, booleans and null. A stream is never held in memory as a whole. */
    public static void write(@Nullable Object value, Appendable out) throws IOException {
        switch (value) {
            case String text -> out.append(quote(text));
            case Stream<?> items -> join('[', items.iterator(), ']', out);
            case Map<?, ?> object -> join('{', object.entrySet().iterator(), '}', out);
            case Map.Entry<?, ?> member -> {
                write(member.getKey(), out);
                write(member.getValue(), out.append(':'));
            }
            case null, default -> out.append(String.valueOf(value));
        }
    }

    private static void join(char opening, Iterator<?> items, char closing, Appendable out) throws IOException {
        out.append(opening);
        for (boolean first = true; items.hasNext(); first = false) write(items.next(), first ? out : out.append(','));
        out.append(closing);
    }

    /** A string literal in printable ASCII, with no character that means anything to an HTML parser. */
    public static String quote(String text) {
        StringBuilder literal = new StringBuilder(text.length() + 2).append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= ' ' && c <= '~' && "\"\\<>&".indexOf(c) < 0) literal.append(c);
            else literal.append("\\u").append(HexFormat.of().toHexDigits(c));
        }
        return literal.append('"').toString();
    }
}
