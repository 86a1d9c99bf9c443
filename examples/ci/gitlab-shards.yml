# For the course's project, with the students' work under class/.
default:
  image: buildpack-deps:bookworm
  before_script:
    - curl -fsSL "$JUDGE_URL" -o /usr/local/bin/judge && chmod +x /usr/local/bin/judge

shard:
  parallel: 4
  script:
    # Without Landlock, programs run as a spare user, who must not be able to reach these.
    - chmod go-rwx . "$(command -v judge)"
    # Status 1 and 2 are the merge's to give, and it also notices a missing report.
    - judge grade cases/ --config judge.toml --class class --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json "shard-$CI_NODE_INDEX.json" || true
  artifacts:
    paths: [shard-*.json]

merge:
  needs: [shard]
  script:
    - judge merge shard-*.json --csv grades.csv --junit junit.xml
  artifacts:
    when: always
    paths: [grades.csv]
    reports:
      junit: junit.xml
