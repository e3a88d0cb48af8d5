/** What differs between catalogs, as data. Start at {@link io.frazil.catalog.profile.Profile}. */
package io.frazil.catalog.profile;
