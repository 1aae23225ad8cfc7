# Build it in the unpacked package.
FROM debian:13-slim
COPY bin /opt/nilas/bin
COPY lib /opt/nilas/lib
COPY licenses /opt/nilas/licenses
RUN useradd --system --uid 8181 nilas && install -d -o nilas -m 700 /var/lib/nilas
USER nilas
ENV PATH=/opt/nilas/bin:$PATH NILAS_DATA=/var/lib/nilas NILAS_LISTEN=0.0.0.0:8181
VOLUME /var/lib/nilas
EXPOSE 8181
ENTRYPOINT ["nilas"]
CMD ["serve"]
