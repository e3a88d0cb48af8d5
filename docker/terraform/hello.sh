# shellcheck shell=sh
command -v kcat || { apt-get update -qq && apt-get install -y -qq kcat; }
cd "$(mktemp -d)" || exit
echo "$AUTHORITY" >authority.pem
cat >kcat.conf <<END
bootstrap.servers=$BOOTSTRAP
security.protocol=SASL_SSL
ssl.ca.location=authority.pem
ssl.endpoint.identification.algorithm=https
sasl.mechanism=SCRAM-SHA-256
sasl.username=admin
sasl.password=$PASSWORD
END
echo '{"greeting": "hello", "amount": 12.5}' | kcat -F kcat.conf -P -t hello
echo 'Sent one record to the topic hello.'
