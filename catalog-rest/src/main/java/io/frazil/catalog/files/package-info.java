/** Access to table files wherever they are: in a directory or on S3. */
package io.frazil.catalog.files;
