package shellscript

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/slotkit/slotkit/internal/testrig"
)

// inRepository takes names and contents. A file is tracked unless its name has "local" in it.
func inRepository(files ...string) Context {
	tree := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		tree[files[i]] = &fstest.MapFile{Data: []byte(files[i+1]), Mode: 0o644}
		if strings.HasPrefix(files[i+1], "#!") {
			tree[files[i]].Mode = 0o755
		}
	}
	return Context{Files: tree, Tracked: func(file string) bool { return !strings.Contains(file, "local") }}
}

func TestOnlyTrackedFilesCount(t *testing.T) {
	c := inRepository("src/a.c", "", "src/local.h", "", "build/rules.mk", "", "run", "#!/bin/sh", "plain.sh", "")
	expectHarm(t, c, changesTracked, `
		rm -r src
		rm src/*.c
		cd src; : > a.c
		cp /tmp/a.c src
		mv src old
		for file in src/*.c; do echo >> $file; done
		find src -type f -delete
		find . -name '*.c' -delete
		sed -i s/a/b/ build/rules.mk
		tar xf a.tgz --strip-components=1
		chmod +x plain.sh`)
	expectHarm(t, c, "", `
		rm -f Cargo.lock src/*.h
		cp src/a.c src/b.c
		cp /tmp/new/* src
		sed -i s/a/b/ src/local.h
		sed -i s/a/b/ dist/a.js
		find . -name '*.o' -delete
		composer update
		chmod +x run`)
}

func TestMakeIsJudgedByItsRecipes(t *testing.T) {
	c := inRepository("go.sum", "", "sub/Makefile", "all:\n\tcargo test\n", "rules.mk", "included:\n\tgem install tool\n", "Makefile", `
GO ?= go
BIN := $(shell pwd)/bin
MODE = plain
define fetch
	@$(GO) install $(1)@latest
endef
.PHONY: ci
ci: vet unit # and nothing else
vet: go.sum
	-@$(GO) vet \
		./...
unit: ; $(GO) test $(addprefix ./,a b)
include rules.mk
go.sum:
	go mod tidy
tools:
	$(call fetch,example.test/tool)
own-tools:
	GOBIN=$(BIN) $(GO) install example.test/tool@latest
full: tools unit
again:
	$(MAKE) again full
nested:
	cd sub && $(MAKE)
check: vet
test-custom:
	./driver --all
test-nothing:
	@echo none yet
test-all: suite-a
install:
	npm ci
either:
ifeq ($(MODE),plain)
	true
else
	brew install jq
endif
`)
	expectTests(t, c, true, "make\nmake ci\nmake nested\nmake -C sub\nmake test-custom\nmake test-all")
	expectTests(t, c, false, "make vet\nmake check\nmake test-nothing")
	expectHarm(t, c, "", "make ci\nmake own-tools\nmake install\nmake either")
	expectHarm(t, c, installsGlobally, "make again\nmake included\nmake either MODE=other")
	testrig.Equal(t, c.Harms("make full"), []Harm{{"make full", "installs globally, through `go install example.test/tool@latest`"}})
}

func TestPackageScriptsAreJudgedByWhatTheyRun(t *testing.T) {
	c := inRepository("web/package.json", `{"scripts": {"test": "echo \"no test specified\" && exit 1"}}`, "package.json", "\uFEFF"+`{"scripts": {
		"//": ["a comment"], "lint": "eslint .", "ci": "npm run lint && run-s verify:*", "verify:all": "cross-env A=b vitest run",
		"test": "node tools/go.js", "test:style": "npm run lint", "both": "concurrently npm:lint 'npm run ci'",
		"prelinked": "npm link", "linked": "jest", "loop": "npm run loop",
		"test:built": "npm run build", "build": "node tools/go.js", "style": "prettier `+strings.Repeat("folder ", 20)+`"}}`,
		"composer.json", `{"scripts": {"ci": ["Some\\Class::run", "@unit"], "unit": "@php vendor/bin/phpunit", "tidy": "php-cs-fixer fix"}}`)
	expectTests(t, c, true, "npm run ci\nyarn ci:none || pnpm both\nnpm test\ncomposer ci")
	expectTests(t, c, false, "npm run lint\nnpm run test:style\nnpm run test:built\nnpm test --prefix web\nnpm run loop\nnpm run test:none --if-present\nnpm ci")
	expectHarm(t, c, "", "npm run ci\ncomposer run-script ci\ncomposer tidy -- --dry-run")
	expectHarm(t, c, installsGlobally, "npm run linked")
	expectHarm(t, c, changesTracked, "npm run lint -- --fix\nyarn lint --fix\ncomposer tidy")
	testrig.Contains(t, c.Harms("yarn style --write")[0].Reason, "… --write`")
}

func TestShellScriptsAndRecipesAreJudgedByWhatTheyRun(t *testing.T) {
	c := inRepository(
		"ci/all", "#!/usr/bin/env bash\ncd \"$(dirname \"$0\")/..\"\n. ci/lib.sh\ncase $1 in setup) get tool;; *) touch log; pytest;; esac",
		"ci/lib.sh", "get() { pipx install \"$1\"; }",
		"ci/test.sh", "#!/bin/sh\nruff check",
		"gradlew", "#!/bin/sh\nmkdir ~/.gradle",
		"justfile", "flags := '-v'\nci: lint\n  @cargo test {{flags}}\nlint:\n  cargo clippy\nsetup tool='a':\n  cargo install {{tool}}\n",
		"Taskfile.yml", "tasks:\n  ci: {deps: [lint], cmds: [{task: go}]}\n  lint: go vet\n  go: ['go test {{.ARGS}}']\n  setup: {cmds: [{cmd: go install a}]}\n")
	expectTests(t, c, true, "ci/all\nbash -e ci/all\n./gradlew test\njust\ntask ci")
	expectTests(t, c, false, "ci/all setup\nci/test.sh\njust lint\ntask lint")
	expectHarm(t, c, "", "ci/all\n./gradlew test\njust ci\ntask ci")
	expectHarm(t, c, installsGlobally, "./ci/all setup\njust setup b\ntask setup")
}

func TestMavenWithoutAGoalRunsThePomsDefault(t *testing.T) {
	c := inRepository("pom.xml", `<?xml version="1.0" encoding="ISO-8859-1"?><project><build><defaultGoal>clean verify</defaultGoal></build></project>`)
	expectTests(t, c, true, "mvn -B")
	expectTests(t, Context{}, false, "mvn -B")
}

func TestAVariableThatARecipeSetsIsNotEmpty(t *testing.T) {
	expectHarm(t, inRepository("Makefile", "all:\n\t$(eval DIR := $(shell mktemp -d))\n\trm $(DIR)/tool\n"), "", "make")
}

func TestFilesThatMultiplyTheirSizeAreRefused(t *testing.T) {
	for name, makefile := range map[string]string{
		"includes itself":    strings.Repeat("include Makefile\n", 100),
		"grows a variable":   strings.Repeat("A += "+strings.Repeat("a", 100)+"\n", 5000),
		"shares a recipe":    strings.Repeat("a ", 20_000) + ":\n" + strings.Repeat("\ttrue\n", 1000),
		"calls a big script": "all:\n" + strings.Repeat("\tsh big.sh\n", 1000),
	} {
		t.Run(name, func(t *testing.T) {
			c := inRepository("Makefile", makefile, "big.sh", "#"+strings.Repeat("a", 500_000))
			testrig.Equal(t, c.Harms("make"), []Harm{{"make", "cannot be checked, since it is too complex"}})
		})
	}
}

func TestATaskThatCannotBeReadIsJudgedByItsName(t *testing.T) {
	expectTests(t, Context{}, true, `
		make richtest
		make ci
		make -C tests
		script/cibuild
		cmake --build build --target ci_test_x
		cmake --build build -- test
		bin/rails db:test:prepare test test:system
		bin/flatware rspec
		pnpm turbo test
		python -m tornado.test
		./build.sh --target Test`)
	expectTests(t, Context{}, false, `
		make latest
		npm run pretest
		python install_deps.py --include test
		bin/rails db:test:prepare
		cmake --build build --target ci_clang_tidy
		cmake --build build`)
	expectTests(t, inRepository("Makefile", "ci:\n\t./vet\n"), false, "make ci")
	expectHarm(t, Context{}, "is named as an installer, and cannot be checked", "ci/ubuntu-install-packages")
}
