package io.frazil.lakehouse.decode;

import java.util.Optional;

/** Knows which long columns must stay long, so that no pass is spent on asking in vain. */
@FunctionalInterface
public interface WideningRule {
  /** Why a fraction in this column is rescued, unless widening it is worth a try. */
  Optional<Misfit> refusalOf(int fieldId);
}
