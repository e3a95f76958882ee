# make build   the four programs, in bin/
# make test    every test; one that needs a program which is not installed is skipped
# make dist    an archive for each platform and their checksums, in dist/

# The nearest tag, else the commit, else "devel" outside a clone.
VERSION   ?= $(or $(shell git describe --tags --always --dirty 2>/dev/null),devel)
PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64
BIN       ?= bin

module   := github.com/redraft/redraft
build    := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X $(module)/internal/cli.release=$(VERSION)'
manual   := LICENSE README.md .env.example docs
sha256   := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
archives := $(addprefix archive-,$(PLATFORMS))

.PHONY: build test dist clean clean-dist $(archives)

build:
	$(build) -o '$(BIN)/' ./cmd/...

test:
	go test ./...

dist: $(archives)
	cd dist && $(sha256) redraft_* >checksums.txt

$(archives): name = redraft_$(VERSION)_$*
$(archives): os   = $(word 1,$(subst _, ,$*))
$(archives): arch = $(word 2,$(subst _, ,$*))
$(archives): pack = $(if $(filter windows,$(os)),zip -qr $(name).zip,tar -czf $(name).tar.gz)
$(archives): archive-%: $(manual) clean-dist
	GOOS=$(os) GOARCH=$(arch) $(build) -o dist/$(name)/ ./cmd/...
	GOOS=$(os) GOARCH=$(arch) sh deploy/notices.sh >dist/$(name)/THIRD-PARTY-NOTICES.txt
	cp -R $(manual) dist/$(name)/
	cd dist && $(pack) $(name) && rm -r $(name)

clean: clean-dist
	rm -rf bin

clean-dist:
	rm -rf dist
