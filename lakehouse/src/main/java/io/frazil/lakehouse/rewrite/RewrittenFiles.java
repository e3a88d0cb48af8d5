package io.frazil.lakehouse.rewrite;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.util.PartitionMap;

/**
 * The files rewritten so far, kept from one try at a commit to the next. Small files of a partition
 * are merged on the way, which saves requests now and for every later query.
 */
final class RewrittenFiles {
  private static final long MAX_MERGED_BYTES = 128L << 20;

  /** Settles which rows a file contributes. */
  private record Source(String location, Set<String> deleteFiles) {
    static Source of(FileScanTask task) {
      return new Source(
          task.file().location(),
          task.deletes().stream().map(DeleteFile::location).collect(toSet()));
    }
  }

  private record Merge(Set<Source> sources, Optional<DataFile> result) {}

  private final List<Merge> merges = new ArrayList<>();

  /** Gives the replacements for exactly these files, rewriting only what is new or has changed. */
  List<DataFile> catchUp(
      List<FileScanTask> files, Map<Integer, PartitionSpec> specs, FileRewriter rewriter) {
    Set<Source> wanted = sourcesOf(files);
    merges.removeIf(merge -> !wanted.containsAll(merge.sources()));
    var done = new HashSet<Source>();
    merges.forEach(merge -> done.addAll(merge.sources()));

    PartitionMap<List<FileScanTask>> partitions = PartitionMap.create(specs);
    for (FileScanTask task : files) {
      if (!done.contains(Source.of(task))) {
        partitions
            .computeIfAbsent(task.spec().specId(), task.partition(), ArrayList::new)
            .add(task);
      }
    }
    partitions.values().forEach(partition -> rewritePartition(partition, rewriter));
    return merges.stream().flatMap(merge -> merge.result().stream()).toList();
  }

  void clear() {
    merges.clear();
  }

  private void rewritePartition(List<FileScanTask> files, FileRewriter rewriter) {
    // Rows stay in the order of their commits, so that the bounds on time and offset stay tight.
    files.sort(Comparator.comparing(task -> task.file().dataSequenceNumber()));
    int from = 0;
    long bytes = 0;
    for (int to = 1; to <= files.size(); to++) {
      bytes += files.get(to - 1).length();
      if (bytes >= MAX_MERGED_BYTES || to == files.size()) {
        List<FileScanTask> sources = files.subList(from, to);
        merges.add(new Merge(sourcesOf(sources), rewriter.rewrite(sources)));
        from = to;
        bytes = 0;
      }
    }
  }

  private static Set<Source> sourcesOf(List<FileScanTask> files) {
    return files.stream().map(Source::of).collect(toSet());
  }
}
