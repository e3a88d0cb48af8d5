/** Managing users over HTTP. */
package io.frazil.broker.http.users;
