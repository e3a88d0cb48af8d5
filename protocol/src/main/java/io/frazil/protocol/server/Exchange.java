package io.frazil.protocol.server;

import io.frazil.protocol.api.ApiErrors;
import io.frazil.protocol.api.Request;
import io.frazil.protocol.frame.ReplyFrame;
import io.frazil.protocol.frame.RequestFrame;
import io.frazil.protocol.signin.Gate;
import io.frazil.protocol.signin.TryLaterException;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ApiError;
import org.apache.kafka.common.requests.ProduceRequest;

/** One request on its way to a reply. It owns the request's frame until {@link #release()}. */
final class Exchange {
  /** What the objects around a request, or a batch in one, take. So tiny ones count too. */
  private static final int OVERHEAD_BYTES = 1024;

  private final ByteBuf frame;
  private final RequestFrame request;
  private final long arrivalNanos;
  private final int heldBytes;
  private final CompletableFuture<Void> hurried = new CompletableFuture<>();
  private final CompletableFuture<Void> finished = new CompletableFuture<>();
  private CompletableFuture<? extends ApiMessage> answer = new CompletableFuture<>();

  Exchange(ByteBuf frame, RequestFrame request, long arrivalNanos) {
    this.frame = frame;
    this.request = request;
    this.arrivalNanos = arrivalNanos;
    heldBytes = frame.capacity() + OVERHEAD_BYTES * Math.max(1, batchesIn(request));
  }

  private static int batchesIn(RequestFrame request) {
    int batches = 0;
    if (request.body() instanceof ProduceRequest produce) {
      for (var topic : produce.data().topicData()) {
        batches += topic.partitionData().size();
      }
    }
    return batches;
  }

  void start(Gate gate, Runnable onAnswer) {
    answer =
        gate.handle(
            new Request<>(request.body(), request.clientId(), gate.session(), hurried, finished));
    var unused = answer.whenComplete((reply, failure) -> onAnswer.run());
  }

  boolean isAnswered() {
    return answer.isDone();
  }

  boolean isProduce() {
    return api() == ApiKeys.PRODUCE;
  }

  boolean expectsReply() {
    return !(request.body() instanceof ProduceRequest produce && produce.acks() == 0);
  }

  /** The frame that answers the request, once it {@link #isAnswered()}, if it gets one. */
  List<ByteBuffer> reply() {

    try {
      return ReplyFrame.encode(request, answer.join());
    } catch (RuntimeException e) {
      if (e.getCause() instanceof TryLaterException) {
        // Clients give up on any error during sign-in, but come back after a closed connection.
        return List.of();
      }
      Throwable error = ApiErrors.of(e).exception();
      return ReplyFrame.encode(request, request.body().getErrorResponse(error).data());
    }
  }

  /** The first error in the answer to a produce request. */
  Optional<ApiError> produceError() {
    try {
      for (var topic : ((ProduceResponseData) answer.join()).responses()) {
        for (var partition : topic.partitionResponses()) {
          if (partition.errorCode() != Errors.NONE.code()) {
            return Optional.of(new ApiError(partition.errorCode(), partition.errorMessage()));
          }
        }
      }
      return Optional.empty();
    } catch (RuntimeException e) {
      return Optional.of(ApiErrors.of(e));
    }
  }

  void hurry() {
    hurried.complete(null);
  }

  CompletableFuture<Void> finished() {
    return finished;
  }

  ApiKeys api() {
    return request.body().apiKey();
  }

  long arrivalNanos() {
    return arrivalNanos;
  }

  int heldBytes() {
    return heldBytes;
  }

  void release() {
    frame.release();
  }
}
