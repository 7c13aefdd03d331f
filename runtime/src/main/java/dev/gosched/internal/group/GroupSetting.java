package dev.gosched.internal.group;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code gosched.groups} setting, which gives groups to a program that knows nothing of them. An example is
 * {@code reports:threads=report-*:weight=10:limit=0.5,health:threads=probe}.
 */
public final class GroupSetting {
    public static final String NAME = "gosched.groups";

    /** A pattern of thread names, as the texts between its stars. */
    private record Rule(List<String> parts, Group group) {
        boolean matches(String name) {
            if (parts.size() == 1) return name.equals(parts.getFirst());
            if (!name.startsWith(parts.getFirst())) return false;
            int from = parts.getFirst().length();
            for (int i = 1; i < parts.size() - 1; i++) {
                int at = name.indexOf(parts.get(i), from);
                if (at < 0) return false;
                from = at + parts.get(i).length();
            }
            return name.endsWith(parts.getLast())
                    && name.length() - parts.getLast().length() >= from;
        }
    }

    private static volatile List<Rule> rules = List.of();

    private GroupSetting() {}

    /** Makes and sets up the groups. Throws {@link IllegalArgumentException}, naming the setting, if it is wrong. */
    public static void apply(String text) {
        if (text.isBlank()) return;
        List<Rule> found = new ArrayList<>();
        for (String entry : text.split(",", -1)) {
            try {
                String[] fields = entry.split(":", -1);
                Group group = groupCalled(fields[0].strip());
                for (int i = 1; i < fields.length; i++) set(group, fields[i], found);
            } catch (IllegalArgumentException wrong) {
                throw new IllegalArgumentException(NAME + " is wrong at \"" + entry + "\": " + wrong.getMessage());
            }
        }
        rules = found;
    }

    /** The group of the first pattern that a thread's name matches. It needs no memory. */
    public static @Nullable Group groupOf(String threadName) {
        List<Rule> all = rules;
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).matches(threadName)) return all.get(i).group();
        }
        return null;
    }

    private static Group groupCalled(String name) {
        if (name.contains("=")) throw new IllegalArgumentException("an entry must begin with a name and a colon");
        return Groups.named(name);
    }

    private static void set(Group group, String field, List<Rule> rules) {
        String[] pair = field.split("=", 2);
        String key = pair[0].strip();
        String value = pair.length == 2 ? pair[1].strip() : "";
        try {
            switch (value.isEmpty() ? "" : key) {
                case "threads" -> rules.add(new Rule(List.of(value.split("\\*", -1)), group));
                case "weight" -> group.setWeight(Integer.parseInt(value));
                case "limit" -> group.setLimit(Double.parseDouble(value));
                default ->
                    throw new IllegalArgumentException(
                            "expected threads=PATTERN, weight=NUMBER or limit=CORES, not \"" + field + "\"");
            }
        } catch (NumberFormatException notANumber) {
            String expected = key.equals("weight") ? "a whole number" : "a number of cores";
            throw new IllegalArgumentException("the " + key + " must be " + expected + ", not \"" + value + "\"");
        }
    }
}
