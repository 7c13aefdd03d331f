package dev.gosched.internal.scope;

/** Our wrapper around the user's code. Observers unwrap it to show what a goroutine really runs. */
public interface Wrapper {
    Object wrapped();

    /** The class of the innermost code. */
    static Class<?> originOf(Object body) {
        return body instanceof Wrapper wrapper ? originOf(wrapper.wrapped()) : body.getClass();
    }
}
