services:
  nilas:
    build: .
    # Plain HTTP, so for this machine alone. To serve others, set NILAS_TLS_CERT and NILAS_TLS_KEY instead.
    environment:
      NILAS_ALLOW_PLAIN_HTTP: "true"
    ports:
      - 127.0.0.1:8181:8181
    volumes:
      - data:/var/lib/nilas
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  data:
