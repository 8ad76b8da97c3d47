package shellscript

import (
	"cmp"
	"path"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

const (
	nodeManagers   = "npm|pnpm|yarn|bun"
	nodeAdd        = "install|i|in|ins|inst|insta|instal|isnt*|add|a"
	nodeRemove     = "unin*|un|unlink|remove|rm|r"
	nodeUpdate     = "update|up|upd|upgrade|udpate"
	systemManagers = "apt|apt-get|aptitude|apt-fast|dnf|microdnf|yum|zypper|apk|pkgin|port|brew|choco|scoop|winget|snap|flatpak"
	versionTools   = "nvm|fnm|volta|nodenv|pyenv|rbenv|rvm|goenv|asdf|mise|sdk|ghcup|tfenv|juliaup|swiftly|phpenv|nvs|jenv|nodebrew"
)

var uninstallRules = []rule{
	{command: nodeManagers + " " + nodeRemove, when: isGlobalNode},
	{command: "yarn|composer global remove"},
	{command: "yarn unlink"},
	{command: "bundle clean", with: "--force"},
	{command: "dotnet nuget locals", with: "-c --clear"},
	{command: "pip uninstall", except: inOwnVirtualenv},
	{command: "uv pip uninstall", when: uvLeavesProject},
	{command: "uv tool|python uninstall"},
	{command: "pipx|gem|cargo uni|uninstall|uninstall-all|cleanup"},
	{command: "rustup ... uninstall|remove"},
	{command: "dotnet tool uninstall", with: "-g --global"},
	{command: systemManagers + "|conda|" + versionTools + " remove|uninstall|purge|autoremove|erase|del|rm|unlink|cleanup|clean"},
	{command: "npm|yarn|pip|uv|pnpm cache|store clean|purge|clear|prune"},
	{command: "go clean", with: "-modcache -cache -i"},
}

var installRules = []rule{
	{command: nodeManagers + " " + nodeAdd + "|" + nodeUpdate + "|ci|rebuild|rb", when: isGlobalNode, except: call.installsToScratch},
	{command: unknown + " install|i|add", with: "-g --global"},
	{command: nodeManagers + " link|ln"},
	{command: "pnpm runtime set", when: isGlobalNode},
	{command: "n|nvs *", except: func(c call) bool { return cmdline.OneOf(c.Operand(0), "ls list which run exec") }},
	{command: "pixi global install|add|update|sync"},
	{command: "yarn global add|upgrade"},
	{command: "pnpm setup|self-update"},
	{command: "pnpm env use|add"},
	{command: "bun|deno|flutter upgrade"},
	{command: "deno install", with: "-g --global"},
	{command: "corepack enable|disable|prepare|install|hydrate", except: call.installsToScratch},
	{command: "playwright install-deps"},
	{command: "playwright install", with: "--with-deps"},
	{command: "playwright install ... chrome|chrome-beta|msedge"},
	{command: "pip install", with: "--user --break-system-packages"},
	{command: "pipx install|install-all|inject|upgrade|upgrade-all|reinstall|ensurepath", except: call.installsToScratch},
	{command: "uv tool install|upgrade|update-shell", except: call.installsToScratch},
	{command: "uv|hatch|pdm python install|upgrade"},
	{command: "uv|poetry|pdm|hatch|rye|rustup|mise self add|update|install"},
	{command: "pipenv install|sync", with: "--system"},
	{command: "conda install|update|upgrade|create", except: call.installsToScratch},
	{command: "conda env create|update", except: call.installsToScratch},
	{command: "gem install|i|in|ins|inst|update|pristine", except: call.installsToScratch},
	{command: "bundle install", with: "--system"},
	{command: "cargo install|binstall|install-update|quickinstall", unless: "--list", except: call.installsToScratch},
	{command: "rustup install|update|upgrade"},
	{command: "rustup toolchain|component|target install|add|link|update"},
	{command: "go install", except: call.installsToScratch},
	{command: "dotnet tool install|update", with: "-g --global --tool-path", except: call.installsToScratch},
	{command: "ipykernel|tlmgr install"},
	{command: "jupyter kernelspec install"},
	{command: "spacy download"},
	{command: "R CMD INSTALL"},
	{command: "R|Rscript|julia", when: func(c call) bool { return installCode().MatchString(strings.Join(c.args, " ")) }},
	{command: "code|code-insiders", with: "--install-extension"},
	{command: "dotnet workload|new install|update|restore"},
	{command: "composer g|global req*|install|update"},
	{command: "composer self-update|selfupdate"},
	{command: "mix local.hex|local.rebar|archive.install|escript.install", unless: "--if-missing"},
	{command: "dart|flutter pub global activate"},
	{command: "pecl|pear|pie|luarocks|opam|cabal|stack|vcpkg|nimble|mint|cpm|zef install|v2-install|new-install", unless: "--tree --local"},
	{command: "opam pin add"},
	{command: "raco pkg install"},
	{command: "gh|helm|asdf|docker|vagrant extension|plugin install|add"},
	{command: "nix profile install|add"},
	{command: "cpan|cpanm|easy_install|sdkmanager|add-apt-repository|apt-add-repository|apt-key|softwareupdate|installer|msiexec|emerge|pkg_add"},
	{command: "nltk.downloader|docker-php-ext-install|rustup-init|Install-Module"},
	{command: "ldconfig", unless: "-p --print-cache"},
	{command: systemManagers + " *", unless: "--prefix --cellar --repository --cache", except: func(c call) bool {
		return cmdline.OneOf(c.Operand(0), "version list ls info show search policy config doctor deps outdated shellenv audit style download source services pack push")
	}},
	{command: "pkg install|update|upgrade"},
	{command: versionTools + " install|i|update|upgrade"},
	{command: "dpkg|rpm|pacman|nix-env", with: "-i -U -S -R -r -e --install --sync --import --add-architecture --purge --remove", unless: "-q -Q"},
	{command: "cmake", with: "--install", except: call.installsToScratch},
	{command: "meson install", except: call.installsToScratch},
}

var installCode = lazyRegexp(`\binstall[._(]|\bpak::|\bPkg\.add\(`)

func isGlobalNode(c call) bool {
	return c.has("-g --global --location=global -L=global") || c.isOn("npm_config_global NPM_CONFIG_GLOBAL") ||
		cmp.Or(c.vars["npm_config_location"], c.vars["NPM_CONFIG_LOCATION"]) == "global"
}

var pipRules = []rule{
	{command: "pip install", except: inOwnVirtualenv},
	{command: "pip-sync|ensurepip", except: inOwnVirtualenv},
	{command: "setup.py|flit|maturin ... install|develop", except: inOwnVirtualenv},
	{command: "uv pip install|sync", when: uvLeavesProject},
	{command: "uv sync", when: func(c call) bool { return c.isOutside(c.vars["UV_PROJECT_ENVIRONMENT"]) }},
	{command: "poetry install|sync", when: func(c call) bool { return c.vars["POETRY_VIRTUALENVS_CREATE"] == "false" }, except: inOwnVirtualenv},
}

// inOwnVirtualenv reports whether pip would change only a folder in the repository or a temp folder.
func inOwnVirtualenv(c call) bool {
	if c.installsToScratch() {
		return true
	}
	if python := cmp.Or(c.flagValues("--python")...); python != "" {
		return strings.Contains(python, "/") && c.isScratch(python)
	}
	if c.name == "pip" && strings.Contains(c.program, "/") {
		return c.isScratch(c.program)
	}
	if active := c.vars["VIRTUAL_ENV"]; active != "" {
		return c.isScratch(active)
	}
	first, _, _ := strings.Cut(c.vars["PATH"], ":")
	return path.Base(first) == "bin" && strings.Contains(first, "env") && c.isScratch(first)
}

// uvLeavesProject reports whether uv pip is sent elsewhere than to the project's virtualenv, which is its default.
func uvLeavesProject(c call) bool {
	target := cmp.Or(append(c.flagValues("-p --python --target --prefix"), c.vars["VIRTUAL_ENV"])...)
	return c.has("--system --break-system-packages") || c.isOn("UV_SYSTEM_PYTHON") || c.isOutside(target)
}

var mavenRules = []rule{
	{command: "mvn ... install|install:*", except: func(c call) bool {
		local := cmp.Or(c.flagValues("-Dmaven.repo.local")...)
		return local != "" && c.isScratch(local)
	}},
	{command: "gradle|sbt ... install|*ToMavenLocal|publishLocal|publishM2"},
}

var settingsRules = []rule{
	{command: nodeManagers + " conf*|c set|delete|rm|unset|edit", unless: "--location=project"},
	{command: "npm|pnpm set|login|adduser|logout"},
	{command: "yarn npm login"},
	{command: "pip config set|unset", unless: "--site"},
	{command: "poetry|pdm config * *", unless: "--local -l"},
	{command: "poetry|pdm config", with: "--unset --delete", unless: "--local -l"},
	{command: "hatch config set"},
	{command: "uv python pin", with: "--global"},
	{command: "mix hex.config * *"},
	{command: "helm repo add|remove"},
	{command: "conan profile|remote|config detect|new|add|remove|install|set|update"},
	{command: "flutter config", with: "--enable-* --no-*"},
	{command: "ccache", with: "-o -M -C --set-config --max-size --clear"},
	{command: "cabal user-config init|update"},
	{command: "nuget sources add|remove|update"},
	{command: "keytool", when: func(c call) bool { return c.hasArg("-import*") && c.hasArg("-cacerts *cacerts") }},
	{command: "tfenv|swiftly use *"},
	{command: "gcloud auth"},
	{command: "opam init|switch"},
	{command: "bundle config", when: setsBundlerConfig, unless: "--local"},
	{command: "gem sources", with: "-a -r --add --remove"},
	{command: "composer config", with: "-g --global"},
	{command: "composer global config"},
	{command: "conda config", with: "--set --add --append --prepend --remove"},
	{command: "conda init"},
	{command: "go env", with: "-w -u"},
	{command: "go telemetry on|off|local"},
	{command: "rustup default|set *"},
	{command: "rustup override set|add|unset"},
	{command: versionTools + " global|alias|default *"},
	{command: "mise use|settings", with: "-g --global"},
	{command: "dotnet nuget add|remove|update|enable|disable"},
	{command: "dotnet dev-certs"},
	{command: "flutter|gcloud|aws|az|gh|kubectl config|configure set*|use-context"},
	{command: "docker|cargo|gem|helm|gh|gcloud|az|vault ... login|logout|signin|setup-git|configure-docker", except: runsContainer},
	{command: "pre-commit|lefthook|prek install"},
	{command: "husky"},
	{command: "sysctl", when: func(c call) bool {
		return c.has("-w -p --system") || strings.Contains(strings.Join(c.Operands, " "), "=")
	}},
	{command: "defaults write|delete"},
	{command: "xcode-select", with: "-s --switch --install"},
	{command: "gpg", with: "--import --recv-keys --gen-key --generate-key --quick-gen-key", unless: "--homedir"},
	{command: "security import|*-keychain|add-*|set-*"},
	{command: "crontab|ssh-add", unless: "-l"},
	{command: "apt-mark|update-alternatives|update-ca-certificates|update-locale|locale-gen|dpkg-reconfigure|setx|chsh|useradd|usermod|groupadd|adduser|phpenmod|phpdismod"},
	{command: "modprobe|swapon|swapoff|iptables|ip6tables|ufw|setcap|mkswap|umount"},
	{command: "mount|timedatectl|hostnamectl *"},
}

// setsBundlerConfig reports whether bundle config is given a value. Without --local, that goes to ~/.bundle/config.
func setsBundlerConfig(c call) bool {
	return c.Operand(1) != "get" && c.Operand(1) != "list" && (len(c.Operands) > 2 || c.has("--delete"))
}

func runsContainer(c call) bool { return c.is("docker|cargo run|exec|test|build") }

var changingSQL = lazyRegexp(`(?i)\b(create|drop|alter)\s+(database|user|role|system)\b`)

var serviceRules = []rule{
	{command: "systemctl|launchctl start|stop|restart|reload|enable|disable|mask|daemon-reload|load|unload|bootstrap"},
	{command: "service|rc-service * start|stop|restart|reload"},
	{command: "brew services start|stop|restart|run"},
	{command: "pg_ctlcluster|pg_createcluster|createdb|createuser|dropdb|killall|pkill|reboot|shutdown"},
	{command: "psql|mysql|mariadb", when: func(c call) bool { return changingSQL().MatchString(strings.Join(c.args, " ")) }},
	{command: "mysqladmin ... create|drop|password"},
	{command: "pg_ctl ... start|stop|restart"},
	{command: "redis-server|mongod|memcached", with: "--daemonize --fork -d"},
	{command: "docker ... prune", except: runsContainer},
	{command: "docker rmi|rm|kill|stop|start|swarm"},
	{command: "docker image|container|network|volume|buildx|context create|rm|use"},
	{command: "docker run", with: "--detach --privileged"},
	{command: "docker run", when: func(c call) bool { return c.hasArg("-d -d[it] -d[it][it] -[it]d -[it][it]d") }},
	{command: "docker compose up", with: "-d --detach --wait"},
	{command: "docker-compose up", with: "-d --detach --wait"},
	{command: "minikube|colima|kind|k3d start|create|delete|cluster"},
}
