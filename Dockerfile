# The server, on a slim image with no compiler. docs/installing.md says how to build and run it.

# Python's pip fetches Zig, which builds the native kernels. Neither goes into the image.
FROM node:24-slim AS pack
RUN apt-get update && apt-get install -y --no-install-recommends python3-pip
WORKDIR /source
COPY . .
RUN npm ci --no-audit --no-fund --ignore-scripts
RUN DRAGOMAN_TARGETS=linux-$(node -p process.arch) npm pack
WORKDIR /app
RUN npm install --no-audit --no-fund --ignore-scripts --prefix . ../source/dragoman-*.tgz

FROM node:24-slim
COPY --from=pack /app/node_modules /app/node_modules
# Downloaded models go here. A volume keeps them from one container to the next.
ENV DRAGOMAN_CACHE=/cache/dragoman HF_HOME=/cache/huggingface
RUN install -d -o node -g node /cache
USER node
EXPOSE 5000
HEALTHCHECK --start-period=10m CMD ["node", "-e", "fetch('http://127.0.0.1:5000/health').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["/app/node_modules/.bin/dragoman", "serve", "--host", "0.0.0.0"]
