package io.frazil.catalog.builtin;

import java.sql.Connection;
import java.sql.SQLException;

/** Lends a connection that may write, in auto-commit mode, until the borrower closes it. */
@FunctionalInterface
public interface ConnectionSource {
  Connection borrow() throws SQLException;
}
