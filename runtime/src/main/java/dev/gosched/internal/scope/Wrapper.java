package dev.gosched.internal.scope;

/** Our wrapper around the user's code. Observers unwrap it to show what a goroutine really runs. */
public interface Wrapper {
    Object wrapped();

    /** The class of the innermost code. */
    static Class<?> originOf(Object body) {
        return body instanceof Wrapper wrapper ? originOf(wrapper.wrapped()) : body.getClass();
    }

    /** The name of such a class. A lambda's is that of the class that contains it, without the generated suffix. */
    static String sourceName(Class<?> type) {
        int suffix = type.getName().indexOf("$$Lambda");
        return suffix < 0 ? type.getName() : type.getName().substring(0, suffix);
    }
}
