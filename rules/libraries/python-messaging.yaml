name: messaging
title: Mail, text and chat messages
language: python
modules: [resend, sendgrid, twilio, slack_sdk, aiosmtplib]
checked: resend 2.60.0, sendgrid 6.12.5, twilio 9.13.0, slack-sdk 3.53.0

sends:
  - "resend.{Emails,Batch}.send"
  - SendGridAPIClient.send
  - "twilio.**.{messages,calls}.{create,create_async}"
  - chat_postMessage
  - "*WebhookClient.send"
  - aiosmtplib.send
