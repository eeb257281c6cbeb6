# LocalStack, for `postroom local --endpoint http://127.0.0.1:4566`. It needs Docker and a LocalStack account.
# Plain `postroom local` needs neither. See docs/operator/local.md.
services:
  localstack:
    image: localstack/localstack:${LOCALSTACK_VERSION:-latest}
    ports:
      - 127.0.0.1:4566:4566
    environment:
      LOCALSTACK_AUTH_TOKEN: ${LOCALSTACK_AUTH_TOKEN:?set it to the token of your LocalStack account}
      DISABLE_EVENTS: "1"  # no usage reports
    volumes:
      # It runs each function in a container of its own.
      - /var/run/docker.sock:/var/run/docker.sock
