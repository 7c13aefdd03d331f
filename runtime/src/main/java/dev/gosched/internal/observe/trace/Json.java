package dev.gosched.internal.observe.trace;

import java.util.HexFormat;

/** The runtime has no dependency to do this for it. */
final class Json {
    private Json() {}

    /** A string literal in printable ASCII, with no character that means anything to an HTML parser. */
    static String quote(String text) {
        StringBuilder literal = new StringBuilder(text.length() + 2).append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= ' ' && c <= '~' && "\"\\<>&".indexOf(c) < 0) literal.append(c);
            else literal.append("\\u").append(HexFormat.of().toHexDigits(c));
        }
        return literal.append('"').toString();
    }
}
