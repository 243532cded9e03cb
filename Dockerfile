FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /hbrun ./cmd/hbrun

# The image has a shell, with which a Kubernetes Job computes --partition. It has no Java, so --target local is unavailable.
FROM debian:13-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /hbrun /usr/local/bin/hbrun
# A Kubernetes pod with runAsNonRoot needs a numeric user. This one is nobody.
USER 65534:65534
WORKDIR /tmp
ENTRYPOINT ["hbrun"]
