package dev.gosched.bench;

import java.util.List;
import java.util.regex.Pattern;

/**
 * Cases that are shown together.
 *
 * @param caption what a reader of its tables needs to know
 * @param columns the contestants; every ratio is against the first
 */
record Suite(String name, String caption, List<Column> columns, List<Case> cases) {
    /** This suite with only the cases that one of the names picks. Suites named x-y and x-z both answer to x. */
    Suite select(List<String> names) {
        if (names.contains(name) || names.contains(name.split("-", -1)[0]) || names.contains("all")) {
            return this;
        }
        List<Case> picked = cases.stream()
                .filter(c -> names.stream().anyMatch(glob -> matches(glob, c)))
                .toList();
        return new Suite(name, caption, columns, picked);
    }

    private static boolean matches(String glob, Case c) {
        return c.name().matches(Pattern.quote(glob).replace("*", "\\E.*\\Q"));
    }
}
