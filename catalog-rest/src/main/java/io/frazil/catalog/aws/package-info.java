/** Whom the broker acts as on AWS, and which AWS catalog its settings name. */
package io.frazil.catalog.aws;
