GOLANGCI_VERSION := v2.16.0
GOLANGCI := .tools/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
NODE_MODULES := node_modules/.package-lock.json
NPM_BIN := node_modules/.bin
CROSS_TARGETS := linux/arm64 darwin/arm64 windows/amd64

# Absolute, because each Go test runs in its own package's folder.
CUBIST_CORPUS ?= ../shared/corpus
override CUBIST_CORPUS := $(if $(filter /%,$(firstword $(CUBIST_CORPUS))),,$(CURDIR)/)$(CUBIST_CORPUS)
export CUBIST_CORPUS

.PHONY: build dist generate bench test test-go test-browser chromium mpi postgres \
	lint lint-go lint-scripts lint-generated lint-cross format

build:
	go build -o cubist ./cmd/cubist

# Only the build for this machine has cgo, and so can measure.
dist:
	.ci/dist $(sort $(shell go env GOOS)/$(shell go env GOARCH) linux/amd64 darwin/amd64 $(CROSS_TARGETS))

generate:
	go generate ./...

bench:
	go run ./e2e/bench

test: $(NODE_MODULES) chromium test-go test-browser

test-go: mpi postgres
	go test -race -timeout 30m ./...

test-browser: $(NODE_MODULES) chromium mpi
	node --test --test-concurrency=1 'e2e/**/*.test.js'

mpi:
	@.ci/install-mpi

postgres:
	@.ci/install-postgres

chromium:
	@.ci/install-chromium

lint: lint-generated lint-go lint-scripts lint-cross

lint-go: $(GOLANGCI)
	@unformatted=$$(go list -f '{{.Dir}}' ./... | tr '\n' '\0' | xargs -0 gofmt -l | sort -u); \
		[ -z "$$unformatted" ] || { printf 'Run `make format` for:\n%s\n' "$$unformatted" >&2; exit 1; }
	go mod tidy -diff
	$(GOLANGCI) run

lint-scripts: $(NODE_MODULES)
	$(NPM_BIN)/eslint --max-warnings 0 .
	$(NPM_BIN)/prettier --check '**/*.{js,css}'
	$(NPM_BIN)/tsc

lint-generated:
	.ci/check-generated

lint-cross:
	for target in $(CROSS_TARGETS); do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build ./... || exit; \
	done

format: $(NODE_MODULES)
	go fmt ./...
	$(NPM_BIN)/prettier --log-level warn --write '**/*.{js,css}'

$(NODE_MODULES): package.json package-lock.json
	npm ci

$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
