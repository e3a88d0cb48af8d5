# The context is the unpacked distribution:
#   mvn -Dquick -DskipTests package
#   docker build -f docker/Dockerfile -t frazil broker/target/frazil

# Any image with glibc, a shell and Java 17 or newer.
ARG BASE=eclipse-temurin:25-jre
FROM ${BASE}

LABEL org.opencontainers.image.title="Frazil" \
      org.opencontainers.image.description="A Kafka-compatible broker whose topics become Iceberg tables" \
      org.opencontainers.image.licenses="Apache-2.0"

ENV PATH="/opt/frazil/bin:${PATH}" LANG=C.UTF-8

COPY lib/*.jar /opt/frazil/lib/
COPY bin /opt/frazil/bin
COPY config/container.properties /opt/frazil/config/
COPY LICENSE /opt/frazil/

# ECS gives a volume the owner of its directory in the image, so /tmp needs one too.
RUN frazil prepare \
    && echo 'frazil:x:10001:10001::/var/lib/frazil:/usr/sbin/nologin' >>/etc/passwd \
    && echo 'frazil:x:10001:' >>/etc/group \
    && rm -rf /tmp/* \
    && mkdir /var/lib/frazil \
    && chown 10001:10001 /var/lib/frazil /tmp

ENV FRAZIL_MEMORY=container
USER 10001:10001
WORKDIR /var/lib/frazil
VOLUME ["/var/lib/frazil", "/tmp"]
EXPOSE 9092 8081

ENTRYPOINT ["frazil"]
CMD ["start", "--config", "/opt/frazil/config/container.properties"]
