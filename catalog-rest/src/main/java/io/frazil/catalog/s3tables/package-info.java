/** The control plane of S3 Tables. */
package io.frazil.catalog.s3tables;
