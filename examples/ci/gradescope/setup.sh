#!/bin/sh
set -e
apt-get install -y g++ default-jdk-headless python3
# Without Landlock, programs run as a spare user, who must not be able to reach the course.
cd "${AUTOGRADER:-/autograder}"
chmod 700 source source/judge
