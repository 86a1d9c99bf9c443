# Keep this file in the course's project, and name it as the CI/CD configuration file of each
# student's project. JUDGE_URL and COURSE_GIT_URL are CI/CD variables of the group.
grade:
  image: buildpack-deps:bookworm
  before_script:
    - curl -fsSL "$JUDGE_URL" -o /usr/local/bin/judge && chmod +x /usr/local/bin/judge
  script:
    - course=$(mktemp -d)
    - git clone --quiet "$COURSE_GIT_URL" "$course"
    # Without Landlock, programs run as a spare user, who must not be able to reach these.
    - chmod go-rwx "$CI_PROJECT_DIR" "$(command -v judge)"
    - judge grade "$course/cases" --config "$course/judge.toml" -s "$CI_PROJECT_DIR" --junit junit.xml
  artifacts:
    when: always
    reports:
      junit: junit.xml
