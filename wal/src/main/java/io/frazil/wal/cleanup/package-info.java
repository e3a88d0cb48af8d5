/**
 * Deletes objects that the log no longer needs. Start at {@link
 * io.frazil.wal.cleanup.ObjectCollector}, the only code that deletes one.
 *
 * <p>An object is first condemned in a fenced transaction, after which it can gain no index row. It
 * is deleted later, and forgotten only once the store has confirmed that.
 */
package io.frazil.wal.cleanup;
