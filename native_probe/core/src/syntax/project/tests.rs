use super::*;

/// What a manifest declares, in order, as `name version, version`.
fn declared(path: &str, source: &str) -> String {
    let project = Project::parse(&path.into(), Some(source.into()));
    assert!(!project.is_unread, "{path}");
    let mut all = Vec::from_iter(project.declared.iter().map(|(key, versions)| {
        let versions = Vec::from_iter(versions.iter().map(Version::to_string)).join(", ");
        format!("{key} {versions}").trim().to_owned()
    }));
    all.sort();
    all.join("; ")
}

const MANIFESTS: &[(&str, &str, &str)] = &[
    (
        "web/package.json",
        r#"{"engines": {"node": "^18 || ^20"}, "packageManager": "pnpm@10.4.0",
        "devDependencies": {"@types/node": "22", "@biomejs/biome": "~1.9.0", "a": "file:../a1"}}"#,
        "a; biome 1.9.0 or later; biomejsbiome 1.9.0 or later; node 18 or later, 20 or later; \
         pnpm 10.4.0; typesnode 22",
    ),
    (".nvmrc", "v20.11.1\n", "node 20.11.1"),
    (
        "pyproject.toml",
        "[project]\nrequires-python = '>=3.10, <3.14'\n\
         dependencies = ['Py_YAML[c2]>=6; python_version < \"3.12\"']\n\
         [tool.poetry.group.dev.dependencies]\nruff = { version = '^0.5' }\n",
        "python 3.10 or later, below 3.14; pyyaml 6 or later; ruff 0.5 or later",
    ),
    (
        "requirements/dev.txt",
        "-r base.txt\n# flake8\nmypy == 1.11  # types\n./local\n",
        "mypy 1.11",
    ),
    (
        "go.mod",
        "// Kiln.\nmodule a.org/kiln\n\ngo 1.22.0\n\ntoolchain go1.23.4\n\nrequire (\n\
         \t// Routing.\n\ta.org/x/chi/v5 v5.1.0\n\tb.org/y v1.0.0 // indirect\n)\n",
        "aorgxchiv5 5.1.0; chi 5.1.0; go 1.22.0 or later, 1.23.4",
    ),
    (
        "Cargo.toml",
        "[package]\nrust-version = '1.85'\n[target.'cfg(unix)'.dependencies]\nlibc = '0.2'\n",
        "libc 0.2; rust 1.85 or later",
    ),
    (
        "Gemfile",
        "ruby '3.3.0'\n# gem 'puma'\ngroup :test do\n  gem 'rails', '~> 7.1'\nend\n",
        "rails 7.1 or later; ruby 3.3.0",
    ),
    ("kiln.gemspec", "spec.required_ruby_version = '>= 3.1'\n", "ruby 3.1 or later"),
    (
        "composer.json",
        r#"{"require": {"php": "^8.2", "laravel/framework": "^11.0"}}"#,
        "laravel 11.0 or later; laravelframework 11.0 or later; php 8.2 or later",
    ),
    (
        "pom.xml",
        "<?xml version=\"1.0\"?>\n<project xmlns=\"urn:pom\">\n\
         <properties><java.version>1.8</java.version></properties>\n\
         <dependencies><!-- <b> --><dependency><artifactId>junit</artifactId>\n\
         <version>${junit5}</version></dependency></dependencies></project>\n",
        "java 8 or later; junit",
    ),
    (
        "build.gradle.kts",
        "plugins { id(\"org.springframework.boot\") version \"3.2.0\" }\n\
         java { sourceCompatibility = JavaVersion.VERSION_17 }\n\
         dependencies {\n  // api(\"a:b:1\")\n  implementation(\"org.slf4j:slf4j-api:2.0.9\")\n}\n",
        "java 17 or later; slf4japi 2.0.9; springboot 3.2.0",
    ),
    (
        "src/App.csproj",
        "<Project><PropertyGroup><TargetFrameworks>net8.0;net9.0</TargetFrameworks>\n\
         </PropertyGroup><ItemGroup><PackageReference Include=\"Moq\" Version=\"4.20\" />\n\
         </ItemGroup></Project>\n",
        "dotnet 8.0, 9.0; moq 4.20",
    ),
    (".tool-versions", "nodejs 22.1.0\ngolang 1.25\n", "go 1.25; node 22.1.0"),
];

#[test]
fn each_language_declares_its_runtime_and_dependencies() {
    for (path, source, expected) in MANIFESTS {
        assert_eq!(declared(path, source), *expected, "{path}");
    }
}

#[test]
fn a_manifest_reads_the_same_however_it_is_saved() {
    for (path, source, expected) in MANIFESTS {
        let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
        for saved in [&windows, source.trim_end(), &source.replace('\n', " \n\n")] {
            assert_eq!(declared(path, saved), *expected, "{path}: {saved:?}");
        }
    }
}

#[test]
fn a_manifest_that_cannot_be_parsed_declares_nothing_and_may_use_what_it_names() {
    for (path, source) in [
        ("package.json", r#"{"dependencies": {"jest": "1""#.into()),
        ("go.mod", "go 1.22\nrequire (\njest".into()),
        ("Gemfile", "<<<<<<< ours\ngem 'jest'\n".into()),
        ("pom.xml", format!("{}jest", "<a>".repeat(100_000))),
    ] {
        let project = Project::parse(&path.into(), Some(String::into_bytes(source)));
        assert!(project.is_unread && project.declared.is_empty() && project.uses("jest"), "{path}");
    }
}

#[test]
fn a_manifest_is_known_by_whole_parts_of_its_path() {
    for path in ["a/go.mod", "Gemfile", "a/requirements-dev.txt", "requirements/a.txt", "A.csproj"]
    {
        assert!(is_manifest(&path.into()), "{path}");
    }
    for path in ["cargo.mod", "a.Gemfile", "my-requirements/a.txt", "pom.xml/a", "yarn.lock"] {
        assert!(!is_manifest(&path.into()), "{path}");
    }
}
