package shellscript

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/testrig"
)

// scripts splits a table that has one script to a line. ⏎ is a line break within a script.
func scripts(table string) (all []string) {
	for line := range strings.Lines(strings.TrimSpace(table)) {
		all = append(all, strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
	}
	return all
}

// expectHarm checks that each script's first harm has the reason. With no reason, it checks that there is no harm.
func expectHarm(t *testing.T, c Context, reason, table string) {
	t.Helper()
	for _, script := range scripts(table) {
		harms := c.Harms(script)
		if reason == "" && len(harms) > 0 || reason != "" && (len(harms) == 0 || !strings.HasPrefix(harms[0].Reason, reason)) {
			t.Errorf("%q: got %q, want %q", script, harms, reason)
		}
	}
}

func TestGlobalInstallsInAnySpelling(t *testing.T) {
	expectHarm(t, Context{}, installsGlobally, `
		npm i -fg left-pad
		npm -g install left-pad
		npm install left-pad --global
		npm install --global=true left-pad
		npm --location=global add left-pad
		npm install --location global left-pad
		npm_config_global=true npm i left-pad
		export NPM_CONFIG_GLOBAL=true⏎npm i left-pad
		env npm_config_location=global npm i left-pad
		/usr/local/bin/npm update -g
		n\pm "install" '-g' left-pad
		npm install \⏎  -g left-pad
		flag=-g; npm i $flag left-pad
		npx npm@9 i -g left-pad
		corepack pnpm add -g left-pad
		$MANAGER install -g left-pad
		yarn --silent global add left-pad
		bun add --global left-pad
		npm link
		corepack enable
		corepack prepare yarn@4 --activate
		npx playwright install --with-deps
		python3 -m pip install --user tool
		pipx install tool
		uv tool install tool
		conda env update -f environment.yml
		gem update --system
		jruby -S gem install tool
		cargo +nightly install tool
		cargo install --target wasm32-wasip1 tool
		$CARGO install tool
		rustup component add clippy
		rustup toolchain install nightly
		go install example.test/tool@latest
		GOBIN=$HOME/bin go install ./cmd/tool
		dotnet tool install -g tool
		php composer.phar global require some/tool
		mix local.hex --force
		DEBIAN_FRONTEND=noninteractive apt-get -qq -y install jq
		apt-get -o Acquire::Retries=3 install jq
		brew install jq
		choco install jq
		snap install jq
		nvm install 22
		make install
		make -C build -j 4 install PREFIX=/usr/local
		ninja -C build install
		cmake --install build
		cmake --build build --target install`)
}

func TestAHarmIsFoundWhereverTheShellWouldRunIt(t *testing.T) {
	expectHarm(t, Context{}, installsGlobally, `
		npm ci && npm i -g tool
		command -v tool || npm i -g tool
		if ! which tool; then npm i -g tool; fi
		if [ "$A" = 1 ]; then true; elif [ -f x ]; then true; else npm i -g tool; fi
		if [ -n "${WANTED:-}" ]; then npm i -g tool; fi
		if [ "${{ matrix.old }}" = true ]; then npm i -g tool; fi
		need=0; [ -f x ] && need=1; if [ $need = 1 ]; then npm i -g tool; fi
		need=0; for f in *; do need=1; done; [[ $need == 0 ]] || npm i -g tool
		case $OS in a) true;; *) npm i -g tool;; esac
		for tool in a b; do npm i -g $tool; done
		while read tool; do npm i -g "$tool"; done < tools
		get() { npm i "$@"; }; get -g tool
		(cd web; { npm i -g tool; }) > log &
		version=$(npm i -g tool)
		time timeout -s KILL 60 nice -n 5 npm i -g tool
		cat tools | xargs -n1 npm i -g
		find . -name '*.tgz' -exec npm i -g {} \;
		bash -euo pipefail -c 'npm i -g tool'
		eval "npm i -g tool"
		sh <<EOF⏎npm i -g tool⏎EOF
		cat <<'EOF' | bash⏎npm i -g tool⏎EOF
		flags=(-f); flags+=(-g); npm i "${flags[@]}" tool
		set -- -g tool; npm i "$@"
		retry --times 3 npm i -g tool
		flock lock -c 'npm i -g tool'
		trap 'npm i -g tool' EXIT
		$SUDO npm i -g tool
		${NPM_COMMAND:-npm} i -g tool
		npm i -g tool@${{ matrix.version || 'latest' }}`)
}

func TestEachKindOfHarmHasItsReason(t *testing.T) {
	for reason, table := range map[string]string{
		"runs as root": `
			sudo -E make test
			echo 1 | sudo tee x`,
		"installs outside a virtualenv": `
			pip install -r requirements.txt
			pip3.12 install .
			python -Im pip install tox
			python -mpip install tox
			python${{ matrix.python }} -m pip install tox
			${{ steps.setup.outputs.path }} -m pip install tox
			python -m venv .venv; pip install tox
			. .venv/bin/activate; deactivate; pip install tox
			source ~/env/bin/activate; pip install tox
			python setup.py develop
			uv pip install --system tox
			UV_SYSTEM_PYTHON=1 uv pip install tox`,
		"installs the project into ~/.m2": `
			./mvnw -B clean install
			./gradlew publishToMavenLocal`,
		uninstalls: `
			python -m pip uninstall -y lib
			npm rm -g tool
			gem uninstall tool
			apt-get purge jq
			rustup toolchain uninstall stable`,
		changesSettings: `
			git config --global core.autocrlf input
			git -C /tmp/x config set --system a.b c
			git config --global --unset a.b
			git lfs install
			npm config set loglevel error
			npm set fund false
			yarn config set a b
			pip config set global.timeout 60
			poetry config virtualenvs.in-project true
			bundle config path vendor/bundle
			composer config -g a b
			go env -w GOFLAGS=-mod=mod
			rustup default nightly
			rustup override set nightly
			sysctl vm.max_map_count=1
			echo "$TOKEN" | docker login --password-stdin
			pre-commit install`,
		"changes the git settings that all worktrees share": `
			git config user.name CI
			git config --local core.autocrlf false`,
		changesServices: `
			systemctl start postgresql
			service mysql restart
			brew services start redis
			docker system prune -af
			docker run -d -p 6379:6379 redis
			docker compose -f ci.yml up -d
			pkill server`,
		writesOutside: `
			echo a >> ~/.bashrc
			cat > "$HOME/.npmrc" <<EOF⏎a⏎EOF
			{ echo a; } &> /etc/motd
			echo a | tee -a ${HOME}/.profile
			cp tool /usr/local/bin
			cp -t /opt tool
			mv ~/a b
			ln -s "$PWD" ../link
			rm -rf /usr/share/dotnet
			rm -rf "$AGENT_TOOLSDIRECTORY"
			mkdir -p ~/.config/$NAME
			chmod -R o-w /opt/tools
			install -m 755 tool "$(go env GOPATH)/bin"
			cp tool "${PREFIX:-/usr/local}/bin"
			tar xzf a.tgz -C /opt
			unzip a.zip -d ~
			curl -sSLo ~/tool https://example.test/tool
			cd .. && git clone https://example.test/other
			cd; touch a
			pushd /opt; wget https://example.test/tool
			dir=~/cache; mkdir "$dir"
			echo a > ${{ github.workspace }}/../a
			sed -i s/a/b/ ~/.cargo/config.toml
			python -m venv ~/env
			cmake -E make_directory $RUNNER_WORKSPACE/build
			cmake -S . -B ../build
			go build -o /usr/local/bin/tool .
			npm install --prefix ~/tools tool`,
		changesTracked: `
			sed -i /suite/d Cargo.toml
			sed -Ei.bak -e s/a/b/ src/a.c
			sed --in-place s/a/b/ "$file"
			perl -0pi -e s/a/b/ a.txt
			find . -name '*.go' | xargs sed -i s/a/b/
			jq .a package.json > new && mv new package.json
			echo '[patch]' >> Cargo.toml
			rm -f Gemfile.lock
			patch -p1 < fix.diff
			git apply fix.diff
			git checkout HEAD^2
			git -c a=b reset --hard
			git clean -fdx
			git stash
			cargo update -p lib
			cargo +nightly -Z minimal-versions generate-lockfile
			cargo add lib
			npm install lib@2
			npm i -D ${{ matrix.extra }}
			npm uninstall lib
			yarn add lib
			go get -u ./...
			go get example.test/lib@v1
			go mod tidy
			bundle update
			composer require some/lib
			uv lock --upgrade
			cargo fmt --all
			gofmt -s -w .
			npx prettier --write .
			uv run ruff check --fix
			python -m black .
			bundle exec rubocop -A
			npm run lint:fix
			make fmt`,
		changesGit: `
			git commit -am x
			git tag v1
			git remote add other url
			git fetch --depth=1 origin main
			cp hook .git/hooks/pre-commit`,
		publishes: `
			npm publish
			cargo publish
			python -m twine upload dist/*
			git push origin main
			docker buildx build --push .
			gh release create v1
			mvn -B deploy
			./gradlew publish
			npx semantic-release
			npm run deploy
			bundle exec rake release
			./scripts/deploy.sh
			kubectl -n a apply -f b
			curl -X POST https://example.test/hook`,
		runsDownload: `
			curl -fsSL https://example.test/get | sh -s -- -y
			wget -qO- https://example.test/get | python3 -
			bash <(curl -s https://example.test/get)
			sh -c "$(curl -s https://example.test/get)"
			curl -O https://example.test/get.sh⏎bash get.sh`,
	} {
		expectHarm(t, Context{}, reason, table)
	}
}

func TestWhatAGateNeedsIsNoHarm(t *testing.T) {
	expectHarm(t, Context{}, "", `
		npm ci
		npm install
		npm install --loglevel error --prefix web
		npm install ${{ env.FLAGS }}
		npm install --no-save lib@2
		npm install --global=false
		npm ls -g
		npm test -- -g slow
		npx mocha -g install
		npm config get cache
		yarn --frozen-lockfile
		pnpm install --filter web
		bundle install --jobs 4
		bundle config set --local path vendor/bundle
		composer install
		composer config cache-dir
		uv sync --locked
		uv venv && uv pip install -e .
		poetry install
		poetry run pip install lib
		pdm run pytest -k publish
		python -m venv .venv && . .venv/bin/activate && pip install -e .
		python -m venv env; env/bin/python -m pip install tox; env/bin/pip uninstall -y lib
		pip install --target "$RUNNER_TEMP/lib" lib
		pip list
		GOBIN=$PWD/bin go install example.test/tool@v1
		cargo install --root target/tools tool
		make install DESTDIR=$(mktemp -d)
		mvn install -Dmaven.repo.local=.m2
		mvn -B verify
		go mod download
		go get -t -v ./...
		go mod tidy -diff
		go env GOPATH
		go test -run Install ./deploy
		pytest tests/deploy -k "sudo or publish"
		cargo test install
		cargo build --release
		make release
		cargo publish --dry-run
		cargo fmt --all -- --check
		cargo fmt --version
		gofmt -l .
		black --check .
		mix format --check-formatted
		npm run format:check
		echo "npm i -g tool"
		# sudo apt-get install jq
		cat <<EOF⏎sudo rm -rf /⏎EOF
		grep -r "git push" docs
		command -v sudo
		grep npm i -g
		unused() { sudo true; }
		if [ "linux" = "macos" ]; then brew install jq; fi
		case linux in mac*) brew install jq;; linux) true;; *) sudo true;; esac
		release=false; if $release; then git push; fi
		rustup show
		brew --prefix openssl
		sysctl -n hw.ncpu
		git config user.name
		git config --global --get user.name
		git diff --exit-code
		git submodule update --init
		git clone https://example.test/other && cd other && git checkout v1 && sed -i s/a/b/ a.c
		cd "$(mktemp -d)" && git init && git config user.name a && npm install lib
		docker run --rm image make test
		echo a=b >> $GITHUB_ENV; echo a >> "$GITHUB_PATH"; echo a | tee -a "$GITHUB_STEP_SUMMARY" $GITHUB_OUTPUT
		echo ~/bin >> $GITHUB_PATH
		make > /dev/null 2>&1; echo a >&2
		mkdir -p /tmp/a "$RUNNER_TEMP/b" ${{ runner.temp }}/c $GITHUB_WORKSPACE/d
		mkdir build && cd build && cmake .. && cp a ../b
		cp /etc/hosts ~/.profile .
		ln -s /usr/bin/python3 python
		tar -C /usr/share -czf a.tgz doc
		rm -rf node_modules coverage
		sed s/a/b/ Cargo.toml > copy; sed -i s/a/b/ copy
		curl -s https://example.test/a.json | python -m json.tool
		curl -d a http://localhost:8080/`)
}

func TestAHarmNamesItsCommandAsWrittenAndOnce(t *testing.T) {
	script := "\uFEFFnpm ci\r\nfor a in 1 2; do\r\n  sudo npm i -g \\\r\n    x@${{ matrix.x }};\r\ndone\r\ncurl -s a.test | sh\r\ncat >~/a <<EOF\r\nb\r\nEOF\r\n"
	testrig.Equal(t, Harms(script), []Harm{
		{"sudo npm i -g x@${{ matrix.x }}", "runs as root"},
		{"curl -s a.test | sh", runsDownload},
		{"cat >~/a <<EOF", writesOutside},
	})
}

func TestTheStepsFolderVariablesAndEarlierStepsCount(t *testing.T) {
	expectHarm(t, Context{Dir: "web"}, "", "touch ../a")
	expectHarm(t, Context{Dir: "${{ github.workspace }}/.."}, writesOutside, "touch a")
	expectHarm(t, Context{Env: map[string]string{"npm_config_global": "true"}}, installsGlobally, "npm install")
	expectHarm(t, Context{Env: map[string]string{"GOBIN": "${{ github.workspace }}/bin"}}, "", "go install ./cmd/tool")
	for _, earlier := range scripts(`
		python -m venv .venv; echo "$PWD/.venv/bin" >> $GITHUB_PATH
		{ echo A=b; echo "VIRTUAL_ENV=$PWD/.venv"; } >> "$GITHUB_ENV"`) {
		expectHarm(t, Context{Earlier: []string{earlier}}, "", "pip install tox")
	}
	expectHarm(t, Context{Earlier: []string{". .venv/bin/activate"}}, "installs outside", "pip install tox")
	expectHarm(t, Context{Earlier: []string{"sudo true; git clone url other"}, Dir: "other"}, "", "git checkout v1")
}

func TestAScriptThatCannotBeReadIsNotSafe(t *testing.T) {
	expectHarm(t, Context{}, "cannot be checked, since it does not parse", `
		foreach ($a in $b) { c }
		sh -c 'echo "'`)
	expectHarm(t, Context{}, "cannot be checked, since it is written for pwsh", "pwsh -c a")
	expectHarm(t, Context{Shell: "python {0}"}, "cannot be checked, since it is written for python", "pass")
	expectHarm(t, Context{Shell: "/usr/bin/env bash -el {0}"}, "", "true")
}

func TestUnlistedFlagsDoNotHideTheVerb(t *testing.T) {
	expectHarm(t, Context{}, installsGlobally, `
		npm --fund false install -g tool
		npm --user root i -g tool
		uv --default-index https://example.test tool install ruff
		uv --quiet python install
		npm exec -c 'npm upd -g'
		bash +x -c 'gem in rake'
		pnpm runtime set node 20 -g`)
	expectHarm(t, Context{}, "installs outside a virtualenv in the repository", "pip --trusted-host example.test install a\npython -Impip install a")
	expectHarm(t, Context{}, "", "npm install --fetch-retry-maxtimeout 6000\nyarn install --modules-folder a\nnpm --silent run link")
	expectHarm(t, Context{}, "", "go mod tidy --diff\nnode test/release.test.js")
	expectTests(t, Context{}, true, "pnpm --silent vitest run\ncargo --locked nextest run")
}

func TestAnInstallGoesWhereTheBuildWasConfiguredTo(t *testing.T) {
	expectHarm(t, Context{}, "", `
		./configure --prefix=$PWD/stage && make install
		mkdir b; cd b; ../configure --prefix /tmp/stage; make install
		cmake -B b -D CMAKE_INSTALL_PREFIX:PATH=stage && cmake --build b --target install
		meson setup b -Dprefix=$PWD/stage && ninja -C b install`)
	expectHarm(t, Context{Earlier: []string{"./configure --prefix=$PWD/stage"}}, "", "make install")
	expectHarm(t, Context{}, installsGlobally, `
		./configure --prefix=$HOME/stage && make install
		./configure --prefix=$PWD/stage; ./configure; make install
		./configure --prefix=$PWD/stage; make install PREFIX=/usr
		./configure --prefix=$PWD/stage; gem install rake
		cmake --build b --target all install`)
}

func TestCodeThatAStepSpellsOutIsRead(t *testing.T) {
	expectHarm(t, Context{}, changesTracked, `
		node -e "require('fs').writeFileSync('package.json', '{}')"
		python - <<END⏎open("pyproject.toml", "w").write("")⏎END
		git submodule foreach --recursive git pull`)
	expectHarm(t, Context{}, installsGlobally, "cat > get.sh <<END⏎npm i -g tool⏎END⏎bash get.sh")
	expectHarm(t, Context{}, changesServices, "psql -c 'CREATE DATABASE app'")
	expectHarm(t, Context{}, "", `
		python -c "print(open('pyproject.toml').read(), file=open('out.txt', 'w'))"
		psql -c 'select 1'
		R CMD check --install-args=--build .
		go test -coverprofile=c.txt ./... && sed -i /mock/d c.txt
		sed -i /mock/d lcov.info`)
}

func TestHugeScriptsAreRefusedQuickly(t *testing.T) {
	for name, script := range map[string]string{
		"long":      strings.Repeat("true\n", maxScript),
		"many":      strings.Repeat("true\n", maxSteps+1),
		"deep":      strings.Repeat("echo $(", 1000) + strings.Repeat(")", 1000),
		"loops":     strings.Repeat("for a in 1 2 3 4; do ", 30) + "true" + strings.Repeat("; done", 30),
		"recursive": `a='eval "$a"; eval "$a"'; eval "$a"`,
		"wrapped":   strings.Repeat(strings.Repeat("env ", 400)+"\n", 100),
	} {
		start := time.Now()
		harms := Harms(script)
		if len(harms) != 1 || !strings.HasPrefix(harms[0].Reason, "cannot be checked") || time.Since(start) > 20*time.Second {
			t.Errorf("%s: got %q after %v", name, harms, time.Since(start))
		}
	}
}

func FuzzAnyTextGetsAVerdict(f *testing.F) {
	for _, script := range scripts(`
		cd a && for f in $(ls); do sed -i "s/${f%.*}/b/" "$f" | tee ~/a; done
		npm run -w a b -- c; yarn workspace a b; composer run a; hatch run +a b:c; go run a.b/c@d
		find . -exec tar xf {} + ; git -C a config -f b c d; docker run a sh -c 'make -j a=b'`) {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		c := inRepository("Makefile", script, "justfile", script)
		for _, harm := range append(c.Harms(script), c.Harms("make; just")...) {
			if harm.Reason == "" || strings.ContainsAny(harm.Command+harm.Reason, "\n\x1b") {
				t.Errorf("%q is not fit to print", harm)
			}
		}
		c.Tests(script)
	})
}
