package shellscript

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func expectTests(t *testing.T, c Context, want bool, table string) {
	t.Helper()
	for _, script := range scripts(table) {
		if got := c.Tests(script); len(got) > 0 != want {
			t.Errorf("%q: got %q, want tests: %v", script, got, want)
		}
	}
}

func TestTestRunnersAreRecognised(t *testing.T) {
	expectTests(t, Context{}, true, `
		go test -race ./...
		go -C sub test ./...
		go run gotest.tools/gotestsum@latest -- ./...
		go tool gotestsum
		go run build.go test
		npm test
		npm t
		npm run test:unit --workspaces
		npm run coverage
		pnpm -r test
		yarn workspace web test
		yarn jest --ci
		yarn vitest run
		npx c8 --reporter lcov mocha build
		xvfb-run -a npx playwright test
		node --test
		node --expose-gc node_modules/jest/bin/jest.js
		node test/run.js
		bun test
		deno task test
		npx turbo run build test
		npx nx affected --target=test
		pytest
		python -X dev -m pytest
		python -m unittest discover
		python -m coverage run --source a -m pytest
		coverage run manage.py test
		python tests/runtests.py
		uv run --group tests --with lib pytest
		poetry run pytest
		hatch test
		hatch run +py=3.12 dev:pytest
		hatch run test:cov
		tox
		tox -e py
		tox run -e lint,3.12
		uvx --with tox-uv tox -e ${{ matrix.env }}
		nox -s lint tests-3.12
		cargo test
		cargo +stable test
		cargo +${{ matrix.rust }} nextest run
		$CARGO test
		${{ env.CARGO }} test
		${{ matrix.tool }} test
		cross test --target a
		cargo hack --each-feature test
		cargo llvm-cov --lcov
		rustup run stable cargo test
		bundle exec rake
		bundle exec rake compile spec
		bundle exec rspec
		bin/rails test
		./mvnw -B verify
		mvn install -DskipTests=false
		./gradlew build
		./gradlew :core:jvmTest
		sbt +test
		dotnet test --no-build
		vendor/bin/phpunit
		php -d a=b vendor/bin/pest
		composer test
		mix test
		swift test
		xcodebuild -scheme a test
		ctest --test-dir build
		cmake --build build --target test
		meson test -C build
		ninja -C build test
		bazel test //...
		make -j 4 check
		make lint test-unit
		just test
		task test
		mage test
		./script/test
		bash ci/run_tests.sh
		./build-and-test.sh
		docker compose run --rm app pytest
		nix develop -c go test ./...`)
}

func TestWhatOnlyMentionsTestsRunsNone(t *testing.T) {
	expectTests(t, Context{}, false, `
		test -f a
		/usr/bin/test -f a
		echo test
		# go test ./...
		cd test && ls tests
		pip install pytest
		pytest --version
		pytest --collect-only
		go vet ./test
		go test -c
		go test -run='^$' -bench=.
		cargo test --no-run
		cargo clippy --tests
		cargo build -p test
		cargo llvm-cov report
		mvn package -DskipTests
		mvn verify -Dmaven.test.skip=true
		mvn test-compile
		./gradlew build -x test
		./gradlew testClasses
		tox -e lint
		tox -e py312-mypy,docs
		TOXENV=docs tox
		nox -s docs
		npm run test:types
		npm run latest
		npx eslint test
		npx vitest bench
		npx playwright install
		bundle exec rake rubocop
		make build
		make -n test
		ctest -N
		./scripts/install-test-deps.sh
		docker run image flake8
		if [ a = b ]; then go test; fi`)
}

func TestTestsAreListedAsWritten(t *testing.T) {
	testrig.Equal(t, Tests("go vet\nfor a in 1 2; do A=$a go test ./... | tee log; done\nnpm test"), []string{"A=$a go test ./...", "npm test"})
}

func TestAStepsNameSpeaksOnlyForUnknownPrograms(t *testing.T) {
	expectTests(t, Context{Name: "unit tests"}, true, "./verify.py")
	expectTests(t, Context{Name: "unit tests"}, false, "go vet ./... && echo done")
	expectTests(t, Context{Name: "lint"}, false, "./verify.py")
}
