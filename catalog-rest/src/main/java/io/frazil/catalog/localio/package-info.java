/** Table files in a local directory, durable once closed and with no Hadoop file system. */
package io.frazil.catalog.localio;
